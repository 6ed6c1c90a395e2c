#pragma once

#include "targets/target.hpp"

#include <array>

namespace llvm {
class Loop;
}

namespace kiln::clc {

/// Marks an argument from which `weaken_restrict` took `noalias`.
inline constexpr std::string_view was_restrict_attribute = "kiln-restrict";

/// What `internalise` puts before the names of the program's other functions and variables.
inline constexpr std::string_view user_prefix = "user.";

/// Hides everything but the kernels and `Binary::variables`, and drops what they do not reach.
void internalise(Program& program);
/// Reports whatever the target cannot run.
void reject_unsupported(Program& program);
/// Keeps every byte of a union that a function returns or a kernel takes.
void keep_unions_whole(Program& program);
/// Makes an assignment to some lanes of a vector in global or local memory store only those.
void split_lane_stores(Program& program);
/// Makes every atomic relaxed, with fences for the order that it asked for.
void fence_atomics(Program& program);
/// Copies in each built-in that the program calls, from the first library that defines it.
void link_builtins(Program& program);
/// Does so for the calls that a later pass has added, and leaves those that no library defines.
void link_primitives(Program& program);
/// Drops `restrict` where LLVM would read it as leave to move accesses across a barrier.
void weaken_restrict(Program& program);
/// Marks each of the program's functions to be inlined, or to stay a call.
void choose_calls(Program& program);
/// If the request asks for checks, keeps inlining from changing what the source accesses.
void mark_accesses(Program& program);
/// Keeps the results of the longer maths built-ins where the source computes them.
void limit_sinking(Program& program);
void inline_functions(Program& program);
/// If so, makes each kernel look for faults and report them: see `checks/`.
void add_checks(Program& program);
/// Links and inlines what `call_primitive` has declared since.
void link_late_primitives(Program& program);
/// Gives the functions that stay calls the work-item's IDs and sizes as further arguments.
void pass_launch_values(Program& program);
/// Keeps arithmetic on vectors of halves in pairs: see `half_pairs.hpp`.
void pair_halves(Program& program);
/// Tells LLVM what a launch guarantees: the group size, alignments and read-only buffers.
void apply_launch_facts(Program& program);
/// Only the first of those.
void apply_group_sizes(Program& program);
/// Marks the way into each loop inside one that `waits_for_work_items`, so that they stay two.
void separate_barrier_loops(Program& program);
/// Completes each kernel's declaration. A target runs it once it has optimised.
void measure_private_memory(Program& program);

/// Whether it is an atomic exchange, of which locks are made.
bool may_take_lock(const llvm::Instruction& instruction);
/// Whether it calls a primitive whose first argument is an image.
bool is_image_primitive(const llvm::Instruction& instruction);
/// Whether it reads a texel or a fact of an image that does not change, in either target's form.
bool reads_image(const llvm::Instruction& instruction);
/// Whether it is, or holds, a barrier or a sub-group operation.
bool waits_for_work_items(const llvm::Instruction& instruction);
bool waits_for_work_items(const llvm::Loop& loop);

/// What every target's own passes follow.
inline constexpr auto common_passes = std::to_array<Pass>({
    {"internalise", internalise},
    {"reject-unsupported", reject_unsupported},
    {"keep-unions-whole", keep_unions_whole},
    {"split-lane-stores", split_lane_stores},
    {"fence-atomics", fence_atomics},
    {"link-builtins", link_builtins},
    {"weaken-restrict", weaken_restrict},
    {"choose-calls", choose_calls},
    {"mark-accesses", mark_accesses},
    {"limit-sinking", limit_sinking},
    {"inline", inline_functions},
    {"add-checks", add_checks},
    {"pass-launch-values", pass_launch_values},
    {"pair-halves", pair_halves},
    {"launch-facts", apply_launch_facts},
    {"separate-barrier-loops", separate_barrier_loops},
});

}  // namespace kiln::clc
