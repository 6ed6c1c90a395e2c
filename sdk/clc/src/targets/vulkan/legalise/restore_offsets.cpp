#include "passes/calls.hpp"
#include "targets/vulkan/legalise/passes.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/KnownBits.h>

// The optimiser turns `id % 16 + 48` into `id | 48` where it can. Then no constant is left for the
// load's own offset, and each such address takes a register instead of all sharing one.
namespace kiln::clc::vulkan {
namespace {

bool leads_to_address(const llvm::Value& value, unsigned steps = 4) {
  return llvm::any_of(value.users(), [&](const llvm::User* user) {
    return llvm::isa<llvm::GetElementPtrInst>(user) ||
           (steps > 0 && llvm::isa<llvm::BinaryOperator, llvm::CastInst>(user) &&
            leads_to_address(*user, steps - 1));
  });
}

}  // namespace

void restore_offsets(Program& program) {
  namespace match = llvm::PatternMatch;
  bool changed = false;
  for (llvm::Function* function : defined_functions(program.module)) {
    for (auto* joined : all_of_kind<llvm::PossiblyDisjointInst>(*function)) {
      llvm::Value* base = nullptr;
      const llvm::APInt* offset = nullptr;
      if (joined->isDisjoint() || !leads_to_address(*joined) ||
          !match::match(joined, match::m_Or(match::m_Value(base), match::m_APInt(offset)))) {
        continue;
      }
      // Without the bits that are always clear, different offsets leave the same mask.
      const llvm::APInt clear = llvm::computeKnownBits(base, joined->getDataLayout()).Zero;
      llvm::IRBuilder<> builder(joined);
      llvm::Value* rest = builder.CreateAnd(base, ~(clear | *offset));
      replace_and_erase(*joined, *builder.CreateAdd(rest, joined->getOperand(1), "", true, true));
      changed = true;
    }
  }
  if (changed) run_llvm(program, "function(early-cse)");
}

}  // namespace kiln::clc::vulkan
