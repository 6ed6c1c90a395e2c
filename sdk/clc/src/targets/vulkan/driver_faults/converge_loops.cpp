#include "passes/passes.hpp"
#include "targets/vulkan/device.hpp"
#include "targets/vulkan/driver_faults/workarounds.hpp"
#include "targets/vulkan/operations.hpp"

#include <llvm/Analysis/CycleAnalysis.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

// NVIDIA 580 trusts a warp to have come together again by each barrier, and drops the barriers of a
// group that is one warp. After two shapes of loops, the warp has not.
namespace kiln::clc::vulkan {

using namespace llvm;

namespace {

/// It has 12 registers for the places where a warp meets again, and the branches round and in the
/// loops need some too. When it spills one, a part of the warp is left behind.
constexpr unsigned deepest_loops = 6;

bool nests_too_deeply(Function& kernel) {
  CycleInfo cycles;
  cycles.compute(kernel);
  return any_of(kernel,
                [&](BasicBlock& block) { return cycles.getCycleDepth(&block) > deepest_loops; });
}

unsigned height_of(const Loop& loop) {
  unsigned below = 0;
  for (const Loop* inner : loop) below = std::max(below, height_of(*inner));
  return below + 1;
}

/// A loop, and those in it but for the innermost two levels.
struct Nest {
  BasicBlock* entry;
  SmallVector<BasicBlock*> headers;
  SmallVector<std::pair<BasicBlock*, unsigned>> jumps_back;  ///< From a block, to a header.
};

void find_nests(Loop& loop, std::vector<Nest>& nests) {
  if (waits_for_work_items(loop)) {
    for (Loop* inner : loop) find_nests(*inner, nests);
    return;
  }
  if (height_of(loop) <= 3 || loop.getLoopPreheader() == nullptr) return;
  Nest& nest = nests.emplace_back(Nest{loop.getLoopPreheader()});
  for (const Loop* each : loop.getLoopsInPreorder()) {
    if (height_of(*each) <= 2) continue;
    SmallVector<BasicBlock*> latches;
    each->getLoopLatches(latches);
    for (BasicBlock* latch : latches) nest.jumps_back.emplace_back(latch, nest.headers.size());
    nest.headers.push_back(each->getHeader());
  }
}

/// Makes one loop of the nest: each jump back goes to the top, and from there to its header.
void flatten(const Nest& nest) {
  for (BasicBlock* header : nest.headers) {
    for (PHINode& phi : make_early_inc_range(header->phis())) DemotePHIToStack(&phi);
  }
  Function& kernel = *nest.entry->getParent();
  Builder builder(BasicBlock::Create(kernel.getContext(), "", &kernel));
  PHINode* wanted = builder.CreatePHI(builder.getInt32Ty(), nest.jumps_back.size() + 1);
  SwitchInst* choice = builder.CreateSwitch(wanted, nest.headers.front());
  for (unsigned i = 1; i < nest.headers.size(); ++i) {
    choice->addCase(builder.getInt32(i), nest.headers[i]);
  }
  const auto redirect = [&](BasicBlock* from, unsigned header) {
    BasicBlock* edge = BasicBlock::Create(kernel.getContext(), "", &kernel);
    Builder(edge).CreateBr(wanted->getParent());
    from->getTerminator()->replaceSuccessorWith(nest.headers[header], edge);
    wanted->addIncoming(builder.getInt32(header), edge);
  };
  redirect(nest.entry, 0);
  for (const auto& [from, header] : nest.jumps_back) redirect(from, header);
}

bool waits(Function& kernel) {
  return any_of(instructions(kernel),
                [](const Instruction& step) { return waits_for_work_items(step); });
}

bool makes_items_meet(const Instruction& step) {
  const std::optional<Op> op = operation_of(step);
  return op == Op::barrier || op == Op::global_barrier ||
         (op >= Op::sub_group_barrier && op <= Op::sub_group_ballot);
}

}  // namespace

void flatten_deep_loops(Program& program) {
  if (Device(program.request).driver != Driver::nvidia) return;
  std::vector<Function*> kernels = defined_functions(program.module);
  erase_if(kernels, [](Function* kernel) { return !waits(*kernel) || !nests_too_deeply(*kernel); });
  if (kernels.empty()) return;
  run_llvm(program, "function(lower-switch,fix-irreducible,loop-simplify)");
  for (Function* kernel : kernels) {
    const DominatorTree dominators(*kernel);
    const LoopInfo loops(dominators);
    std::vector<Nest> nests;
    for (Loop* loop : loops) find_nests(*loop, nests);
    for (const Nest& nest : nests) flatten(nest);
    demote_undominated(*kernel);
  }
  run_llvm(program, "function(sroa)");
}

// If a loop starts the body of another, it makes one of the two, whose barrier work-items then
// reach in different rounds.
void keep_nested_loops_apart(Program& program) {
  if (Device(program.request).driver != Driver::nvidia) return;
  for (Function* kernel : defined_functions(program.module)) {
    const DominatorTree dominators(*kernel);
    const LoopInfo loops(dominators);
    for (const Loop* loop : loops.getLoopsInPreorder()) {
      const auto meets = [](const BasicBlock* block) { return any_of(*block, makes_items_meet); };
      BasicBlock* top = loop->getHeader();
      if (loop->isInnermost() || meets(top) || none_of(loop->blocks(), meets)) continue;
      Builder builder(top->getTerminator());
      emit(builder, Op::sub_group_barrier, builder.getVoidTy(), {}, Effect::writes);
    }
  }
}

}  // namespace kiln::clc::vulkan
