#include "passes/calls.hpp"
#include "passes/optimise.hpp"
#include "passes/passes.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>

// NVIDIA's assembler keeps a load near where the source has it if that saves registers, and the
// loop then waits for one load after another.
namespace kiln::clc {
namespace {

/// More would cost too many registers.
constexpr std::uint64_t most_early_bytes = 64;

bool is_plain_global_load(const llvm::Instruction& instruction) {
  const auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction);
  return load != nullptr && load->isSimple() && load->getPointerAddressSpace() == global_space;
}

/// Adds what `user` needs from after `place`, operands first. Returns false if some of it must
/// stay.
bool collect_operands(llvm::Instruction& user, const llvm::Instruction& place,
                      llvm::SetVector<llvm::Instruction*>& needed) {
  return llvm::all_of(user.operands(), [&](llvm::Value* operand) {
    auto* source = llvm::dyn_cast<llvm::Instruction>(operand);
    if (source == nullptr || source->getParent() != place.getParent() ||
        source->comesBefore(&place) || needed.contains(source)) {
      return true;
    }
    if (source->mayReadOrWriteMemory() || !collect_operands(*source, place, needed)) return false;
    needed.insert(source);
    return true;
  });
}

/// `loads` have no store between them.
void bring_together(llvm::ArrayRef<llvm::Instruction*> loads) {
  std::uint64_t bytes = 0;
  for (const llvm::Instruction* load : loads) {
    bytes += load->getDataLayout().getTypeStoreSize(load->getType());
  }
  if (loads.empty() || bytes > most_early_bytes) return;
  llvm::Instruction* last = loads.front();
  for (llvm::Instruction* load : loads.drop_front()) {
    llvm::SetVector<llvm::Instruction*> needed;
    if (!collect_operands(*load, *loads.front(), needed)) continue;
    needed.insert(load);
    for (llvm::Instruction* step : needed) {
      if (step->comesBefore(last)) continue;
      step->moveAfter(last);
      last = step;
    }
  }
}

}  // namespace

void start_loads_early(Program& program) {
  for (llvm::Function* function : defined_functions(program.module)) {
    const llvm::DominatorTree dominators(*function);
    const llvm::LoopInfo loops(dominators);
    for (llvm::BasicBlock& block : *function) {
      if (loops.getLoopFor(&block) == nullptr) continue;
      std::vector<llvm::Instruction*> loads;
      for (llvm::Instruction* step : llvm::to_vector(llvm::make_pointer_range(block))) {
        if (is_plain_global_load(*step)) loads.push_back(step);
        if (!step->mayHaveSideEffects() && !step->isTerminator()) continue;
        bring_together(loads);
        loads.clear();
      }
    }
  }
}

}  // namespace kiln::clc
