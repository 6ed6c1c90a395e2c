#pragma once

#include "program.hpp"

// The passes from optimised LLVM IR to GLSL, in the order that they run. Each takes away something
// that GLSL lacks, until the writer sees only branches, scalars of up to 64 bits, and calls that
// carry their own GLSL (`ir.hpp`). All throw `BuildError` for what they cannot translate.
namespace kiln::clc::glsl {

/// Clang writes a null pointer as a cast from the private one; on Vulkan all are zero.
void fold_null_pointers(Program& program);

/// Drops lifetime marks, assumptions and the like.
void remove_hints(Program& program);

/// Rejects types and atomics that the device lacks.
void check_features(Program& program);

/// Gives each struct that is passed by value a place in memory.
void lower_struct_arguments(Program& program);

/// Gathers program-scope variables into `Binary::image`, and replaces them with their addresses.
void place_constants(Program& program);

/// Turns `memcpy`, `memmove` and `memset` into loads and stores.
void expand_copies(Program& program);

/// Turns integer and floating-point operations that GLSL lacks, or gets wrong, into simpler ones.
void expand_operations(Program& program);

/// Replaces struct and array values with their members.
void split_aggregates(Program& program);

/// Makes every pointer that is loaded or stored a 64-bit integer, and splits pointer vectors.
void store_pointers_as_integers(Program& program);

/// Marks each access to global memory as read-only or coherent, where it is.
void classify_accesses(Program& program);

/// Replaces the remaining parameters with reads of the argument block.
void lower_arguments(Program& program);

/// Lays out local and private variables, and fills in `KernelInfo::local_memory`.
void place_variables(Program& program);

/// Turns atomics that the device lacks into compare-and-swap loops.
void expand_atomics(Program& program);

/// On lavapipe, makes the operands of integer atomics the results of integer operations.
void retype_atomic_operands(Program& program);

/// Turns accesses into GLSL, and pointers into integers.
void lower_memory(Program& program);

/// Replaces vectors with their lanes, except for the result of a load.
void split_vectors(Program& program);

/// Replaces integers of over 64 bits, which the optimiser invents, with 32-bit limbs.
void split_wide_integers(Program& program);

/// Joins multiplications and additions where the build options allow it.
void fuse_multiply_add(Program& program);

/// Turns intrinsics, primitives and float division into GLSL.
void lower_builtins(Program& program);

/// On lavapipe, computes the constant 0.0 at run time.
void hide_zeros(Program& program);

/// On lavapipe, orders signed 64-bit integers by unsigned comparisons.
void unsign_comparisons(Program& program);

/// On lavapipe, keeps the values that a work-item had when it left a loop.
void guard_loop_results(Program& program);

/// On lavapipe, makes each kernel report a loop that the driver ended early.
void detect_cut_loops(Program& program);

/// Prints each kernel into `KernelInfo::data`. Loops must be reducible and in LLVM's simple form.
void write_shaders(Program& program);

}  // namespace kiln::clc::glsl
