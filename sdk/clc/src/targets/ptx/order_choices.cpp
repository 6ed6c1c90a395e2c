#include "passes/calls.hpp"
#include "targets/ptx/passes.hpp"

// `edge ? far[i] : tile[i]` becomes two predicated loads into one register, and the second waits
// for the first. So the quick one, from local memory, must come first.
namespace kiln::clc::ptx {
namespace {

bool loads_from(const llvm::BasicBlock& block, unsigned space) {
  return llvm::any_of(block, [&](const llvm::Instruction& step) {
    const auto* load = llvm::dyn_cast<llvm::LoadInst>(&step);
    return load != nullptr && load->getPointerAddressSpace() == space;
  });
}

}  // namespace

void order_choices(Program& program) {
  for (llvm::Function& function : program.module) {
    for (auto* branch : all_of_kind<llvm::BranchInst>(function)) {
      if (!branch->isConditional()) continue;
      llvm::BasicBlock* near = branch->getSuccessor(0);
      llvm::BasicBlock* far = branch->getSuccessor(1);
      if (loads_from(*near, global_space)) std::swap(near, far);
      const bool chooses = near->getSingleSuccessor() != nullptr &&
                           near->getSingleSuccessor() == far->getSingleSuccessor();
      // The assembler starts with the side that is not jumped to, which is the next block.
      if (chooses && loads_from(*far, global_space) && loads_from(*near, local_space) &&
          !loads_from(*near, global_space)) {
        near->moveAfter(branch->getParent());
      }
    }
  }
}

}  // namespace kiln::clc::ptx
