#include "targets/vulkan/device.hpp"
#include "targets/vulkan/driver_faults/workarounds.hpp"
#include "targets/vulkan/operations.hpp"

namespace kiln::clc::vulkan {

using namespace llvm;

// lavapipe 22.3 forgets that a float's bits were cast to an integer, and aborts on an integer
// atomic with such an operand. The result of an integer operation is an integer to it.
void retype_atomic_operands(Program& program) {
  if (Device(program.request).driver != Driver::lavapipe) return;
  for (Instruction* atomic : all(program.module)) {
    if (!isa<AtomicRMWInst, AtomicCmpXchgInst>(atomic)) continue;
    Builder builder(atomic);
    for (Use& operand : atomic->operands()) {
      if (!operand->getType()->isIntegerTy() || isa<Constant>(operand)) continue;
      operand = builder.CreateXor(operand, emit(builder, Op::opaque_zero, operand->getType()));
    }
  }
}

}  // namespace kiln::clc::vulkan
