#pragma once

#include "program.hpp"

#include <llvm/IR/IRBuilder.h>

#include <optional>

// GPUs do arithmetic on two halves at once, in one 32-bit register. The optimiser sees only
// scalars, so such arithmetic passes it as calls that take and give those 32 bits.
namespace kiln::clc {

enum class PairOperation { add, subtract, multiply, fma, mad, min, max };

/// What a scalar or vector instruction does, if pairs can do it.
std::optional<PairOperation> as_pair_operation(const llvm::Instruction& instruction);
/// What the instruction does, if it is one of those calls.
std::optional<PairOperation> called_pair_operation(const llvm::Instruction& instruction);
/// The pair of which `word` is the negation, or null. Hardware negates an operand at no cost.
llvm::Value* negated_pair(llvm::Value* word);
/// Calls `__kiln_pair_NAME`.
llvm::Value* call_on_pairs(llvm::IRBuilder<>& builder, PairOperation operation,
                           llvm::ArrayRef<llvm::Value*> words);

/// Turns the calls back into instructions on `<2 x half>`.
void restore_pairs(Program& program);

}  // namespace kiln::clc
