#include "passes/calls.hpp"
#include "targets/ptx/passes.hpp"

#include <llvm/IR/PatternMatch.h>

// `as_uchar4(x).wzyx` is one instruction as a byte swap, and six once its lanes are apart.
namespace kiln::clc::ptx {

void find_byte_swaps(Program& program) {
  using namespace llvm::PatternMatch;
  for (llvm::Function& function : program.module) {
    for (auto* shuffle : all_of_kind<llvm::ShuffleVectorInst>(function)) {
      llvm::Value* number = nullptr;
      if (!match(shuffle, m_Shuffle(m_BitCast(m_Value(number)), m_Undef())) ||
          !shuffle->isReverse() || !shuffle->getType()->isIntOrIntVectorTy(8) ||
          !(number->getType()->isIntegerTy(32) || number->getType()->isIntegerTy(64))) {
        continue;
      }
      llvm::IRBuilder<> builder(shuffle);
      llvm::Value* swapped = builder.CreateUnaryIntrinsic(llvm::Intrinsic::bswap, number);
      replace_and_erase(*shuffle, *builder.CreateBitCast(swapped, shuffle->getType()));
    }
  }
}

}  // namespace kiln::clc::ptx
