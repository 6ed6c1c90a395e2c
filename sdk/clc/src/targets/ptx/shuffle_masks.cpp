#include "machine.hpp"
#include "passes/calls.hpp"
#include "targets/ptx/passes.hpp"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/Analysis/CycleAnalysis.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/Analysis/UniformityAnalysis.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/PassInstrumentation.h>
#include <llvm/Target/TargetMachine.h>

// A shuffle waits for every lane in its mask that has not exited. The whole warp is the faster
// mask, and the only one that makes lanes reconverge. It is wrong only if the lanes that skip the
// shuffle go on to wait somewhere else.
namespace kiln::clc::ptx {
namespace {

using BlockSet = llvm::df_iterator_default_set<const llvm::BasicBlock*>;

bool waits_for_other_lanes(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  return call != nullptr && call->isConvergent();
}

BlockSet blocks_that_lead_to_a_wait(const llvm::Function& kernel) {
  BlockSet blocks;
  for (const llvm::BasicBlock& block : kernel) {
    if (llvm::none_of(block, waits_for_other_lanes)) continue;
    for ([[maybe_unused]] const auto* visited : llvm::inverse_depth_first_ext(&block, blocks)) {
    }
  }
  return blocks;
}

/// The blocks that only some lanes may enter, while others wait elsewhere.
BlockSet contested_blocks(llvm::Function& kernel, const llvm::TargetMachine& machine) {
  llvm::FunctionAnalysisManager analyses;
  analyses.registerPass([] { return llvm::PassInstrumentationAnalysis(); });
  analyses.registerPass([] { return llvm::DominatorTreeAnalysis(); });
  analyses.registerPass([] { return llvm::CycleAnalysis(); });
  analyses.registerPass([] { return llvm::UniformityInfoAnalysis(); });
  analyses.registerPass([&] { return machine.getTargetIRAnalysis(); });
  llvm::UniformityInfo& uniformity = analyses.getResult<llvm::UniformityInfoAnalysis>(kernel);
  const llvm::PostDominatorTree post_dominators(kernel);

  const BlockSet waiting = blocks_that_lead_to_a_wait(kernel);
  const auto waits = [&](const llvm::BasicBlock* block) { return waiting.contains(block); };
  BlockSet contested;
  for (const llvm::BasicBlock& branch : kernel) {
    if (!uniformity.hasDivergentTerminator(branch)) continue;
    if (llvm::count_if(llvm::successors(&branch), waits) < 2) continue;
    BlockSet seen;
    seen.insert(post_dominators.getNode(&branch)->getIDom()->getBlock());
    for (const llvm::BasicBlock* side : llvm::successors(&branch)) {
      for (const auto* block : llvm::depth_first_ext(side, seen)) contested.insert(block);
    }
  }
  return contested;
}

}  // namespace

void choose_shuffle_masks(Program& program) {
  for (const backend::KernelInfo& kernel : program.binary.kernels) {
    llvm::Function& function = program.function(kernel);
    const std::vector<llvm::CallInst*> masks = calls_to("__ptx_shuffle_mask", function);
    if (masks.empty()) continue;
    const BlockSet contested = contested_blocks(function, machine_for(program));
    for (llvm::CallInst* mask : masks) {
      for (llvm::Use& use : llvm::make_early_inc_range(mask->uses())) {
        auto* shuffle = llvm::cast<llvm::Instruction>(use.getUser());
        llvm::IRBuilder<> builder(shuffle);
        if (contested.contains(shuffle->getParent())) {
          use.set(builder.CreateIntrinsic(llvm::Intrinsic::nvvm_activemask, {}, {}));
        } else {
          use.set(builder.getInt32(UINT32_MAX));
        }
      }
      mask->eraseFromParent();
    }
  }
}

}  // namespace kiln::clc::ptx
