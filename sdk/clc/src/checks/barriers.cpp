#include "checks/barriers.hpp"

#include "checks/guards.hpp"
#include "checks/marks.hpp"
#include "passes/calls.hpp"
#include "passes/divergence.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/IntrinsicInst.h>

// No device promises to survive a barrier that only some work-items reach. So each barrier, and the
// kernel's end, becomes a jump to one meeting place, which all do reach; from there they jump back.
namespace kiln::clc::checks {

using namespace llvm;

namespace {

/// As `ITEM_BITS` in lib/common/group_checks.h.
constexpr unsigned absent_item_bits = 11;

DenseSet<const Value*> objects_written_by(Function& kernel) {
  DenseSet<const Value*> written;
  for (Instruction& step : instructions(kernel)) {
    if (!step.mayWriteToMemory() || is_mark(step)) continue;
    const auto* copy = dyn_cast<MemTransferInst>(&step);
    for (const Use& operand : value_operands(step)) {
      if (!operand->getType()->isPointerTy()) continue;
      if (copy != nullptr && &operand == &copy->getRawSourceUse()) continue;
      for (const Value* object : objects_of(*operand)) written.insert(object);
    }
  }
  return written;
}

/// In order of their first turn.
std::vector<CallInst*> barriers_in_order(Function& kernel) {
  std::vector<CallInst*> barriers;
  for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&kernel)) {
    for (Instruction& step : *block) {
      if (callee_name(step) == "__kiln_barrier") barriers.push_back(cast<CallInst>(&step));
    }
  }
  return barriers;
}

}  // namespace

bool may_miss_barriers(Function& kernel) {
  const std::vector<CallInst*> barriers = calls_to("__kiln_barrier", kernel);
  if (barriers.empty()) return false;
  const DenseSet<const Value*> written = objects_written_by(kernel);
  // In a race, work-items read different values from one address.
  const auto is_settled = [&](const Value* object) {
    const auto* variable = dyn_cast<GlobalVariable>(object);
    return variable != nullptr ? variable->isConstant()
                               : isa<Argument>(object) && !written.contains(object) &&
                                     object->getType()->getPointerAddressSpace() != local_space;
  };
  const auto differs = [&](const Instruction& step) {
    if (const auto* load = dyn_cast<LoadInst>(&step)) {
      return !load->isSimple() || !all_of(objects_of(*load->getPointerOperand()), is_settled);
    }
    const auto* call = dyn_cast<CallInst>(&step);
    if (call == nullptr) return step.isAtomic();
    const Function* callee = call->getCalledFunction();
    if (is_mark(step)) return false;
    return callee == nullptr || !callee->isDeclaration() || !call->doesNotAccessMemory() ||
           asks_for_own_place(step) || callee->getName().starts_with("llvm.nvvm.read.");
  };
  const DenseSet<const BasicBlock*> divergent = divergent_blocks(kernel, differs);
  return any_of(barriers,
                [&](CallInst* barrier) { return divergent.contains(barrier->getParent()); });
}

void check_barriers(Frame& frame, BranchInst& start, const GroupSlot& slot) {
  Function& kernel = *start.getFunction();
  const std::vector<CallInst*> barriers = barriers_in_order(kernel);
  // Stop 0 is the start, and these follow those of the barriers.
  const std::uint32_t ended = barriers.size() + 1;
  const std::uint32_t trapped = ended + 1;
  const std::uint32_t parted = ended + 2;

  LLVMContext& context = kernel.getContext();
  BasicBlock* resuming = BasicBlock::Create(context, "resuming", &kernel);
  BasicBlock* ending = BasicBlock::Create(context, "ending", &kernel);
  BasicBlock* meeting = BasicBlock::Create(context, "meeting", &kernel);
  BasicBlock* parting = BasicBlock::Create(context, "parting", &kernel);
  slot.last->replaceAllUsesWith(ending);

  IRBuilder<> builder(resuming);
  llvm::Type* word = builder.getInt32Ty();
  PHINode* last_stop = builder.CreatePHI(word, 2);
  SwitchInst* resume = builder.CreateSwitch(last_stop, start.getSuccessor(0));
  // Given a constant, the optimiser would enter the loop from the side. Work-items would then reach
  // the meeting in different rounds.
  builder.SetInsertPoint(&start);
  last_stop->addIncoming(hidden_zero(builder, word), start.getParent());
  start.setSuccessor(0, resuming);

  builder.SetInsertPoint(meeting);
  PHINode* stop = builder.CreatePHI(word, barriers.size() + 1);
  Value* common = call_primitive(builder, "__kiln_common_stop", word,
                                 {slot.address, stop, builder.getInt32(parted)});
  builder.CreateCondBr(builder.CreateICmpULT(common, builder.getInt32(ended)), resuming, parting);
  last_stop->addIncoming(common, meeting);

  builder.SetInsertPoint(ending);
  Value* has_trapped = builder.CreateIsNotNull(builder.CreateLoad(word, slot.trap));
  stop->addIncoming(
      builder.CreateSelect(has_trapped, builder.getInt32(trapped), builder.getInt32(ended)),
      ending);
  builder.CreateBr(meeting);

  std::vector<std::pair<ConstantInt*, std::uint32_t>> sites;
  for (CallInst* barrier : barriers) {
    ConstantInt* number = builder.getInt32(sites.size() + 1);
    sites.emplace_back(number, frame.site(*barrier, backend::CheckKind::barrier));
    BasicBlock* before = barrier->getParent();
    resume->addCase(number, before->splitBasicBlock(barrier->getNextNode()));
    before->getTerminator()->setSuccessor(0, meeting);
    stop->addIncoming(number, before);
    barrier->eraseFromParent();
  }

  builder.SetInsertPoint(parting);
  Value* has_parted = builder.CreateICmpEQ(common, builder.getInt32(parted));
  builder.SetInsertPoint(seldom_if(has_parted, *builder.CreateBr(slot.last)));
  Value* absent = call_primitive(builder, "__kiln_find_absent", word, {slot.address, stop});
  Value* other_stop = builder.CreateLShr(absent, absent_item_bits);
  Value* other_site = builder.getInt64(frame.site(frame.end_of(kernel), backend::CheckKind::end));
  for (const auto& [number, site] : sites) {
    other_site = builder.CreateSelect(builder.CreateICmpEQ(other_stop, number),
                                      builder.getInt64(site), other_site);
  }
  Value* pair = call_primitive(builder, "__kiln_pair_with", builder.getInt64Ty(), absent);
  // A trap is the cause, and has its own report.
  Value* reports = builder.CreateAnd(builder.CreateIsNotNull(absent),
                                     builder.CreateICmpNE(other_stop, builder.getInt32(trapped)));
  for (const auto& [number, site] : sites) {
    frame.report(builder, builder.CreateAnd(reports, builder.CreateICmpEQ(stop, number)), site,
                 nullptr, {builder.getInt64(0), other_site, pair});
  }
  demote_undominated(kernel);
}

}  // namespace kiln::clc::checks
