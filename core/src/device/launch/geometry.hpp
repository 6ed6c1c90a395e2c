#pragma once

#include <kiln/range.hpp>

#include "device/program/loaded_program.hpp"

namespace kiln::detail {

/// Checks `range` against the kernel and its device, chooses a group size if it has none, and sets
/// the sizes of `launch`. Returns false if there is no work-item to run.
bool plan_geometry(const KernelState& kernel, const Range& range, kiln_abi_launch& launch);

}  // namespace kiln::detail
