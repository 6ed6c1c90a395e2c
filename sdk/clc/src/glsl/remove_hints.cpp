#include "ir.hpp"
#include "passes.hpp"

#include <llvm/IR/IntrinsicInst.h>

namespace kiln::clc::glsl {

void remove_hints(Program& program) {
  std::vector<llvm::Instruction*> hints;
  for (llvm::IntrinsicInst* call : all<llvm::IntrinsicInst>(program.module)) {
    if ((call->isAssumeLikeIntrinsic() && call->use_empty()) ||
        call->getIntrinsicID() == llvm::Intrinsic::prefetch) {
      hints.push_back(call);
    }
  }
  erase(hints);
}

}  // namespace kiln::clc::glsl
