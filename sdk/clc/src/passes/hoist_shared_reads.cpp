#include "passes/calls.hpp"
#include "passes/optimise.hpp"
#include "passes/passes.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/CFG.h>

// Neighbours that part at a branch, as the cases of a Bayer pattern do, go each way in turn, and so
// repeat what the ways share. LLVM hoists only what comes first in all of them.
namespace kiln::clc {
namespace {

/// The instructions with which a way starts that would give the same before the branch.
using Start = llvm::SmallSetVector<llvm::Instruction*, 32>;

Start start_of(llvm::BasicBlock& way) {
  Start start;
  for (llvm::Instruction& instruction : way) {
    const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    const bool involves_others = call != nullptr && call->isConvergent() && !reads_image(*call);
    if (instruction.mayHaveSideEffects() || llvm::isa<llvm::PHINode>(instruction) ||
        involves_others) {
      break;
    }
    start.insert(&instruction);
  }
  return start;
}

/// Whether two ways compute `a` and `b` alike, from the same values before the branch.
bool are_twins(llvm::Value* a, const Start& of_a, llvm::Value* b, const Start& of_b,
               int steps = 8) {
  auto* one = llvm::dyn_cast<llvm::Instruction>(a);
  auto* other = llvm::dyn_cast<llvm::Instruction>(b);
  if (!of_a.contains(one) || !of_b.contains(other)) return a == b;
  return steps > 0 && one->isSameOperationAs(other) &&
         std::ranges::equal(one->operands(), other->operands(), [&](auto& x, auto& y) {
           return are_twins(x, of_a, y, of_b, steps - 1);
         });
}

void move_before(llvm::Instruction& branch, llvm::Instruction& instruction) {
  for (llvm::Value* operand : instruction.operand_values()) {
    auto* source = llvm::dyn_cast<llvm::Instruction>(operand);
    if (source != nullptr && source->getParent() == instruction.getParent()) {
      move_before(branch, *source);
    }
  }
  instruction.dropUnknownNonDebugMetadata();
  instruction.dropPoisonGeneratingFlags();
  instruction.moveBefore(&branch);
}

/// The reads of the first way that all the others make too.
std::vector<llvm::Instruction*> shared_reads(llvm::BasicBlock& fork) {
  std::vector<Start> ways;
  for (llvm::BasicBlock* way : llvm::successors(&fork)) {
    if (llvm::isa<llvm::UnreachableInst>(way->front())) continue;
    if (way->getUniquePredecessor() == nullptr) return {};
    ways.push_back(start_of(*way));
  }
  if (ways.size() < 2) return {};
  std::vector<llvm::Instruction*> reads;
  for (llvm::Instruction* read : ways.front()) {
    const auto makes_it = [&](const Start& way) {
      return llvm::any_of(way,
                          [&](auto* each) { return are_twins(read, ways.front(), each, way); });
    };
    if (reads_image(*read) && llvm::all_of(llvm::drop_begin(ways), makes_it)) reads.push_back(read);
  }
  return reads;
}

}  // namespace

void hoist_shared_reads(Program& program) {
  bool changed = false;
  for (llvm::Function* function : defined_functions(program.module)) {
    for (llvm::BasicBlock& fork : *function) {
      for (llvm::Instruction* read : shared_reads(fork)) {
        move_before(*fork.getTerminator(), *read);
        changed = true;
      }
    }
  }
  // The copies in the other ways now follow the one that has moved.
  if (changed) run_llvm(program, "function(early-cse)");
}

}  // namespace kiln::clc
