#include "device.hpp"
#include "ir.hpp"
#include "passes.hpp"

namespace kiln::clc::glsl {

using namespace llvm;

// Whatever the float controls say, lavapipe takes `x + 0` to be x and `x * 0` and `0 / x` to be 0,
// and leaves `x / 0` undefined.
void hide_zeros(Program& program) {
  if (!Device(program.request).lavapipe) return;
  for (Instruction* user : all(program.module)) {
    if (isa<FCmpInst>(user)) continue;
    for (Use& operand : user->operands()) {
      const auto* constant = dyn_cast<ConstantFP>(operand);
      if (constant == nullptr || !constant->isNullValue()) continue;
      Builder builder(start_of(*user->getFunction()));
      operand = opaque_zero(builder, operand->getType());
    }
  }
}

}  // namespace kiln::clc::glsl
