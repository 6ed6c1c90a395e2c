#include "targets/vulkan/device.hpp"
#include "targets/vulkan/driver_faults/workarounds.hpp"
#include "targets/vulkan/ir.hpp"

namespace kiln::clc::vulkan {

using namespace llvm;

// lavapipe 22.3 takes a negative `int` that was widened to `long` to be above any small constant.
void unsign_comparisons(Program& program) {
  if (Device(program.request).driver != Driver::lavapipe) return;
  for (ICmpInst* comparison : all<ICmpInst>(program.module)) {
    if (!comparison->isSigned() ||
        comparison->getOperand(0)->getType()->getIntegerBitWidth() != 64) {
      continue;
    }
    Builder builder(comparison);
    for (Use& operand : comparison->operands()) {
      operand = builder.CreateXor(operand, APInt::getSignMask(64));
    }
    comparison->setPredicate(comparison->getUnsignedPredicate());
  }
}

}  // namespace kiln::clc::vulkan
