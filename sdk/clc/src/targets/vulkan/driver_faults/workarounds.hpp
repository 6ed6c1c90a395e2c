#pragma once

#include "targets/vulkan/ir.hpp"

// What is done for faults in drivers' compilers, one file each. A file names the versions that were
// seen to need it, and applies to the others too. Built-ins that avoid a fault are in
// lib/vulkan/driver_faults.
namespace kiln::clc::vulkan {

/// On lavapipe, makes the operands of integer atomics the results of integer operations.
void retype_atomic_operands(Program& program);

/// On lavapipe, keeps sub-groups in step where they may pass different numbers of barriers or
/// fences.
void count_at_barriers(Program& program);

/// On lavapipe, rounds doubles to whole numbers by sums.
void emulate_rounding(Program& program);

/// On lavapipe, computes the constant 0.0 at run time, and `abs` from the bits.
void hide_zeros(Program& program);

/// On lavapipe, orders signed 64-bit integers by unsigned comparisons.
void unsign_comparisons(Program& program);

/// On lavapipe, keeps the values that a work-item had when it left a loop.
void guard_loop_results(Program& program);

/// On lavapipe, makes each kernel report a loop that the driver ended early.
void detect_cut_loops(Program& program);

/// On NVIDIA, hides what narrow intrinsics are, before they are expanded.
void hide_intrinsics(Program& program);

/// On NVIDIA, hides the other idioms that it gets wrong.
void hide_idioms(Program& program);

/// On NVIDIA, makes one loop of a deep nest, in a kernel whose work-items wait for each other.
void flatten_deep_loops(Program& program);

/// On NVIDIA, keeps a loop with a barrier from being merged with a loop inside it.
void keep_nested_loops_apart(Program& program);

/// lavapipe 22.3 silently ignores conditions that nest over 80 deep, and built-ins add a few of
/// their own.
inline constexpr unsigned deepest_nesting = 64;

}  // namespace kiln::clc::vulkan
