#include "device.hpp"
#include "ir.hpp"
#include "passes.hpp"

namespace kiln::clc::glsl {

using namespace llvm;

// lavapipe forgets that a float's bits were cast to an integer, and aborts on an integer atomic
// with such an operand. The result of an integer operation is an integer to it.
void retype_atomic_operands(Program& program) {
  if (!Device(program.request).lavapipe) return;
  for (Instruction* atomic : all(program.module)) {
    if (!isa<AtomicRMWInst, AtomicCmpXchgInst>(atomic)) continue;
    Builder builder(atomic);
    for (Use& operand : atomic->operands()) {
      if (!operand->getType()->isIntegerTy() || isa<Constant>(operand)) continue;
      operand = builder.CreateXor(operand, opaque_zero(builder, operand->getType()));
    }
  }
}

}  // namespace kiln::clc::glsl
