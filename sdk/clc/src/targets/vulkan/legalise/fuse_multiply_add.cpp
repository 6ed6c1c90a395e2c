#include "targets/vulkan/ir.hpp"
#include "targets/vulkan/legalise/passes.hpp"

namespace kiln::clc::vulkan {

using namespace llvm;

// The driver cannot be left to do this: GLSL's `precise` spreads from the built-ins' arithmetic
// to everything that feeds it.
void fuse_multiply_add(Program& program) {
  for (BinaryOperator* sum : all<BinaryOperator>(program.module)) {
    const bool subtracts = sum->getOpcode() == Instruction::FSub;
    if ((!subtracts && sum->getOpcode() != Instruction::FAdd) || !sum->hasAllowContract()) continue;
    for (const unsigned side : {0, 1}) {
      const auto* product = dyn_cast<BinaryOperator>(sum->getOperand(side));
      if (product == nullptr || product->getOpcode() != Instruction::FMul ||
          !product->hasAllowContract()) {
        continue;
      }
      Builder builder(sum);
      Value* factor = product->getOperand(0);
      Value* addend = sum->getOperand(1 - side);
      Value*& negated = side == 0 ? addend : factor;
      if (subtracts) negated = builder.CreateFNeg(negated);
      replace(*sum, builder.CreateIntrinsic(Intrinsic::fmuladd, {sum->getType()},
                                            {factor, product->getOperand(1), addend}));
      break;
    }
  }
}

}  // namespace kiln::clc::vulkan
