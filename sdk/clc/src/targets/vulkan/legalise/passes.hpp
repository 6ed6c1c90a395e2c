#pragma once

#include "program.hpp"

// Passes that replace what Vulkan lacks with plainer LLVM IR, until only branches and scalars of up
// to 64 bits are left. All throw `BuildError` for what they cannot translate.
namespace kiln::clc::vulkan {

/// Folds casts of null pointers between address spaces; on Vulkan all are zero.
void fold_null_pointers(Program& program);

/// Gives each generic pointer its own address space, where that is the same on every path.
void resolve_generic_pointers(Program& program);

/// Makes `printf` write a record, and a trap report its line. It must come before the optimiser.
void write_to_channel(Program& program);

/// Keeps what a lock guards inside the loop that tries for it. It must come before the optimiser.
void keep_locks_in_loops(Program& program);

/// Moves into each kernel the functions that it still calls, without a copy for each call.
void absorb_calls(Program& program);

/// Ends the work-item after a trap's report, which the optimiser has taken not to return.
void return_after_traps(Program& program);

/// Writes an index that is `x | constant` as a sum again.
void restore_offsets(Program& program);

/// Runs four times as many rounds at once of a short loop that touches no memory.
void unroll_short_loops(Program& program);

/// Moves to global memory the private arrays that the driver has no room for.
void move_large_arrays(Program& program);
/// The variable that then holds them. It has no initial value, and so takes no room in a binary.
inline constexpr const char* pool_name = "__kiln_pool";

/// Leaves no arithmetic on `half` but that of pairs, on devices that have it.
void expand_halves(Program& program);

/// Drops lifetime marks, assumptions and the like.
void remove_hints(Program& program);
/// The part of `-cl-denorms-are-zero` that costs nothing: denormal constants in arithmetic.
void flush_constants(Program& program);

/// Divides 64-bit integers by constants through their reciprocals.
void divide_by_constants(Program& program);

/// Divides 64-bit integers in 32 bits whenever both fit.
void shorten_divisions(Program& program);

/// Rejects types and atomics that the device lacks.
void check_features(Program& program);

/// Turns `memcpy`, `memmove` and `memset` into loads and stores.
void expand_copies(Program& program);

/// Rotates integers a 32-bit word at a time.
void rotate_in_words(Program& program);

/// Turns integer and floating-point operations that GLSL lacks, or gets wrong, into simpler ones.
void expand_operations(Program& program);

/// Replaces struct and array values with their members.
void split_aggregates(Program& program);

/// Makes every pointer that is loaded or stored a 64-bit integer, and splits pointer vectors.
void store_pointers_as_integers(Program& program);

/// Makes the remaining generic pointers numbers, which say at run time what memory they reach.
void tag_generic_pointers(Program& program);

/// Turns atomics that the device lacks into compare-and-swap loops.
void expand_atomics(Program& program);

/// Replaces vectors with their lanes, except for the result of a load.
void split_vectors(Program& program);

/// Replaces integers of over 64 bits, which the optimiser invents, with 32-bit limbs.
void split_wide_integers(Program& program);

/// Joins multiplications and additions where the build options allow it.
void fuse_multiply_add(Program& program);

/// Spells `(x + 1) * y` on integers as `x * y + y`.
void distribute_products(Program& program);

/// Computes `fma`, and quotients and roots of doubles, where the device may round them twice.
void round_correctly(Program& program);

}  // namespace kiln::clc::vulkan
