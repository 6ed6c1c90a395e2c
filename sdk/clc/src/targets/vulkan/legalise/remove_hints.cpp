#include "targets/vulkan/ir.hpp"
#include "targets/vulkan/legalise/passes.hpp"

#include <llvm/IR/IntrinsicInst.h>

namespace kiln::clc::vulkan {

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

}  // namespace kiln::clc::vulkan
