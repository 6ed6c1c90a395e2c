#pragma once

#include "program.hpp"

namespace kiln::clc {

/// Runs LLVM's optimiser on scalar code, as suits a GPU.
void optimise(Program& program);
/// Its two steps, for a target with work to do between them.
void scalarise(Program& program);
void optimise_scalars(Program& program);

/// From here on, LLVM moves no instruction down towards its users.
void forbid_sinking();

/// Asks for the loops to be unrolled in full that would keep a small private array in memory.
void unroll_array_loops(Program& program);

/// Holds back the unrolling of the other loops that read wide vectors from global memory.
void limit_wide_loops(Program& program);
/// Keeps rolled a loop that fills local memory from an image, unless its count is a constant.
void limit_tile_loops(Program& program);
/// Lets a loop that adds to one place in global memory store only its result, where a test before
/// it shows that no other pointer reaches that place. Loops must be in LLVM's canonical form.
void keep_sums_in_registers(Program& program);

/// Runs several iterations at a time of the loops over global memory that LLVM left rolled.
void batch_loops(Program& program);
/// In loops, moves a few loads from global memory up to the first that no store parts them from.
void start_loads_early(Program& program);
/// Moves before a branch the reads of images that each way from it makes.
void hoist_shared_reads(Program& program);
/// Takes one reciprocal of a float that divides several numbers. For NVIDIA's hardware only.
void share_divisors(Program& program);

}  // namespace kiln::clc
