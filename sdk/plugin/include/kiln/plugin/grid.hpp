#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <kiln/backend/interfaces.hpp>
#include <kiln/backend/opencl_c.hpp>

namespace kiln::plugin {

using GroupCounts = std::array<std::uint32_t, 3>;

/// Groups in each dimension. Throws `ErrorCode::unsupported` beyond 2^32 - 1.
inline GroupCounts count_groups(const backend::Launch& launch) {
  GroupCounts counts{1, 1, 1};
  for (std::uint32_t axis = 0; axis < launch.dimensions; ++axis) {
    const std::uint64_t count = launch.global[axis] / launch.group[axis];
    if (count > UINT32_MAX) {
      throw Error(ErrorCode::unsupported, std::to_string(count) +
                                              " groups in one dimension are more than 2^32 - 1; "
                                              "use larger groups or another dimension");
    }
    counts[axis] = count;
  }
  return counts;
}

/// Splits a launch into parts of at most `limit` groups, and calls `dispatch(grid, counts)` for
/// each. `grid` is the hidden argument that tells a `kiln-clc` kernel its true place.
template <class Dispatch>
void split_grid(const backend::Launch& launch, const GroupCounts& limit, const Dispatch& dispatch) {
  backend::GridArguments grid{.groups = count_groups(launch), .dimensions = launch.dimensions};
  GroupCounts part{};
  const auto place = [&](std::size_t axis, std::uint64_t first) {
    if (first >= grid.groups[axis]) return false;
    grid.first_group[axis] = first;
    grid.first_id[axis] = launch.offset[axis] + first * launch.group[axis];
    part[axis] = std::min<std::uint64_t>(limit[axis], grid.groups[axis] - first);
    return true;
  };
  for (std::uint64_t z = 0; place(2, z); z += limit[2]) {
    for (std::uint64_t y = 0; place(1, y); y += limit[1]) {
      for (std::uint64_t x = 0; place(0, x); x += limit[0]) dispatch(grid, part);
    }
  }
}

}  // namespace kiln::plugin
