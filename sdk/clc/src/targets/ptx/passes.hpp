#pragma once

#include "program.hpp"

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/StringRef.h>

#include <cstdint>

namespace llvm {
class GlobalVariable;
}

namespace kiln::clc::ptx {

/// Gives each of `Binary::variables` a symbol that PTX takes.
void export_variables(Program& program);
/// Turns OpenCL's printf, with its vector conversions, into CUDA's vprintf.
void lower_printf(Program& program);
/// Makes each trap tell the host its file and line, and end only its own work-item.
void report_traps(Program& program);
/// Gives each kernel the parameters that the plugin passes, and answers the work-item primitives.
void build_entries(Program& program);
/// Passes a struct to a called function as the address of a copy.
void copy_struct_arguments(Program& program);
/// Leaves no half, narrow vector or short pointer among the parameters and results of calls.
void simplify_signatures(Program& program);
/// Says which memory a generic pointer reaches, where its origin shows that.
void answer_space_tests(Program& program);
/// Makes a null pointer to local memory convert to a null generic one.
void keep_null_pointers(Program& program);
/// Where a branch chooses between loads from local and from global memory, puts the local first.
void order_choices(Program& program);
/// Writes each cast from the generic space to the global one as assembly.
void keep_casts_apart(Program& program);
/// Replaces each cast from one named address space to another with null.
void remove_crossing_casts(Program& program);
/// Makes pointers to local memory 32 bits wide, unless the program keeps one in memory.
void shorten_pointers(Program& program);
/// Lets LLVM merge texture fetches and dot products, and unroll the loops round them.
void free_pure_assembly(Program& program);
/// Makes a byte swap of each swizzle that reverses an integer's bytes.
void find_byte_swaps(Program& program);
/// Names the whole warp in each shuffle for which that cannot hang, and the active lanes otherwise.
void choose_shuffle_masks(Program& program);
/// Counts each kernel's local arrays, and moves them to dynamic shared memory if they need it.
void place_local_arrays(Program& program);
/// Uses the approximate division wherever the source's error bound allows.
void relax_divisions(Program& program);
/// Turns non-temporal accesses to global memory into streaming ones.
void stream_accesses(Program& program);
/// Gives each loop one way in, and a loop that holds a barrier a top of its own.
void untangle_loops(Program& program);
/// Converts a widened `char` or `short` from `uint` by way of 64 bits.
void widen_unsigned_conversions(Program& program);
/// Computes `fma` on halves in doubles, where there is no instruction for it.
void widen_half_fma(Program& program);
/// Accesses a vector lane by lane if it is less aligned than its size.
void split_unaligned_vectors(Program& program);
/// Spells each variable that holds a vector as bytes, padding included.
void flatten_variables(Program& program);
/// Stores long vectors of bytes as vectors of words, which the back end keeps whole.
void pack_byte_stores(Program& program);
void write_ptx(Program& program);
/// Takes `.ftz` off arithmetic on halves, in the text that `write_ptx` leaves.
void keep_denormal_halves(Program& program);
/// Does some 16-bit instructions in 32 bits, in the text that `write_ptx` leaves.
void widen_short_instructions(Program& program);

/// Replaces each line of the text that `write_ptx` leaves, in order.
void rewrite_lines(Program& program, llvm::function_ref<std::string(llvm::StringRef)> rewrite);

/// The start of dynamic shared memory.
llvm::GlobalVariable& dynamic_shared_memory(llvm::Module& module);

}  // namespace kiln::clc::ptx
