#include "targets/vulkan/ir.hpp"
#include "targets/vulkan/legalise/passes.hpp"

#include <llvm/IR/PatternMatch.h>

// The optimiser turns `x * y + y`, which is one instruction on a GPU, into `(x + 1) * y`, which is
// two. LLVM's PTX writer turns it back, and a Vulkan driver does not.
namespace kiln::clc::vulkan {

using namespace llvm;
using namespace PatternMatch;

namespace {

/// `sum` less one, if it has a term of 1; otherwise null.
Value* without_one(Builder& builder, Value* sum) {
  Value* first = nullptr;
  Value* second = nullptr;
  if (match(sum, m_Add(m_Value(first), m_One()))) return first;
  if (match(sum, m_OneUse(m_c_Add(m_Add(m_Value(first), m_One()), m_Value(second))))) {
    return builder.CreateAdd(first, second);
  }
  return nullptr;
}

}  // namespace

void distribute_products(Program& program) {
  for (auto* product : all<BinaryOperator>(program.module)) {
    if (product->getOpcode() != Instruction::Mul || !product->getType()->isIntegerTy(32)) continue;
    Builder builder(product);
    for (const unsigned side : {0, 1}) {
      Value* rest = without_one(builder, product->getOperand(side));
      if (rest == nullptr) continue;
      Value* other = product->getOperand(1 - side);
      replace_and_erase(*product, *builder.CreateAdd(builder.CreateMul(rest, other), other));
      break;
    }
  }
}

}  // namespace kiln::clc::vulkan
