#include "device/launch/geometry.hpp"

#include <fmt/format.h>

#include <bit>

#include "device/device_state.hpp"
#include "device/launch/arguments.hpp"

namespace kiln::detail {
namespace {

constexpr std::uint64_t good_group_size = 256;
constexpr std::uint64_t good_row_length = 32;
/// Leaves room to add an offset and to round up. A negative size lies beyond it.
constexpr std::uint64_t most_work_items = std::uint64_t{1} << 62;

std::string shape_text(const Size3& size, std::uint32_t dimensions) {
  std::string text = std::to_string(static_cast<std::int64_t>(size[0]));
  for (std::uint32_t axis = 1; axis < 3; ++axis) {
    if (axis < dimensions || size[axis] > 1) {
      text += 'x' + std::to_string(static_cast<std::int64_t>(size[axis]));
    }
  }
  return text;
}

/// The best group extent of at most `limit` that divides `extent`: whole sub-groups if possible.
std::uint64_t dividing_extent(std::uint64_t extent, std::uint64_t limit) {
  const std::uint64_t power = std::min(extent & -extent, std::bit_floor(limit));
  if (power >= std::min<std::uint64_t>(limit, 128)) return power;
  for (std::uint64_t size = limit / 32 * 32; power >= 32 && size > 0; size -= 32) {
    if (extent % size == 0) return size;
  }
  std::uint64_t size = std::min(extent, limit);
  while (extent % size != 0) --size;
  return size;
}

Size3 choose_group(const KernelState& kernel, const Range& range) {
  const auto pick = [&](std::size_t axis, std::uint64_t limit) {
    const std::uint64_t extent = range.global_size()[axis];
    limit = std::clamp<std::uint64_t>(kernel.device->info().max_group_extent[axis], 1, limit);
    if (!range.rounds_up()) return dividing_extent(extent, limit);
    // One size for every 1-D range: some drivers compile a kernel anew for each.
    return std::min(std::bit_floor(limit), range.dimensions() == 1 ? limit : std::bit_ceil(extent));
  };
  const auto budget = std::clamp<std::uint64_t>(kernel.max_group_size, 1, good_group_size);
  if (range.dimensions() == 1) return {pick(0, budget), 1, 1};
  const std::uint64_t row = pick(0, std::min(budget, good_row_length));
  const std::uint64_t y = pick(1, budget / row);
  const std::uint64_t z = pick(2, budget / (row * y));
  return {pick(0, budget / (y * z)), y, z};
}

void check_group(const KernelState& kernel, const Size3& group, std::uint32_t dimensions) {
  const DeviceInfo& device = kernel.device->info();
  const auto refuse = [&](const std::string& cause) {
    refuse_launch(kernel, fmt::format("a group of {} {}", shape_text(group, dimensions), cause));
  };
  std::uint64_t items = 1;
  for (const std::uint64_t extent : group) {
    if (extent == 0 || extent > most_work_items) refuse("is empty; give it at least one work-item");
    items *= std::min<std::uint64_t>(extent, 1 << 20);
  }
  if (items > kernel.max_group_size) {
    refuse(
        fmt::format("is too large: {} ({}) allows this kernel {} work-items a group; choose a "
                    "group size whose product is at most that",
                    device.selector, device.name, kernel.max_group_size));
  }
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (group[axis] > device.max_group_extent[axis]) {
      refuse(fmt::format("is too large: {} allows {} work-items in dimension {}", device.selector,
                         device.max_group_extent[axis], axis));
    }
  }
}

Size3 group_for(const KernelState& kernel, const Range& range, bool empty) {
  const auto& [x, y, z] = kernel.info.required_group_size;
  const Size3 required{x, y, z};
  if (x == 0 && !range.has_group()) return empty ? Size3{1, 1, 1} : choose_group(kernel, range);
  if (x != 0 && range.has_group() && range.group_size() != required) {
    refuse_launch(kernel, fmt::format("its source requires groups of {}, not {}; leave the group "
                                      "size out",
                                      shape_text(required, range.dimensions()),
                                      shape_text(range.group_size(), range.dimensions())));
  }
  const Size3& group = x != 0 ? required : range.group_size();
  check_group(kernel, group, range.dimensions());
  return group;
}

/// The usual launch, at a tenth of the cost: one dimension, no offset, and a group size that is a
/// power of two. Returns false for any other, right or wrong.
bool plan_simple_row(const KernelState& kernel, const Range& range, kiln_abi_launch& launch) {
  const auto& [x, y, z] = range.group_size();
  const auto& [required_x, required_y, required_z] = kernel.info.required_group_size;
  const Size3& offset = range.global_offset();
  if (range.dimensions() != 1 || (offset[0] | offset[1] | offset[2]) != 0) return false;
  if ((y | z) != 1 || y != z || (required_y | required_z) > 1) return false;

  const std::uint64_t size = range.has_group() ? x : required_x != 0 ? required_x : good_group_size;
  const std::uint64_t items = range.global_size()[0];
  const std::uint64_t whole = (items + size - 1) & ~(size - 1);
  if (size == 0 || (size & (size - 1)) != 0 || (required_x != 0 && size != required_x) ||
      size > kernel.max_group_size || size > kernel.device->info().max_group_extent[0] ||
      items == 0 || items > most_work_items || (whole != items && !range.rounds_up())) {
    return false;
  }
  launch.dimensions = 1;
  launch.global[0] = whole;
  launch.group[0] = size;
  launch.global[1] = launch.global[2] = launch.group[1] = launch.group[2] = 1;
  launch.offset[0] = launch.offset[1] = launch.offset[2] = 0;
  return true;
}

[[gnu::noinline]] bool plan_any_range(const KernelState& kernel, const Range& range,
                                      kiln_abi_launch& launch) {
  const Size3& global = range.global_size();
  const Size3& offset = range.global_offset();
  launch.dimensions = range.dimensions();
  std::uint64_t items = 1;
  for (std::uint32_t axis = 0; axis < 3; ++axis) {
    if (global[axis] > most_work_items || __builtin_mul_overflow(items, global[axis], &items)) {
      refuse_launch(kernel,
                    shape_text(global, launch.dimensions) + " is not a number of work-items");
    }
    if (offset[axis] > (axis < launch.dimensions ? most_work_items : 0)) {
      refuse_launch(kernel, fmt::format("{} is not an offset for a {}-D range",
                                        shape_text(offset, axis + 1), launch.dimensions));
    }
  }

  const Size3 group = group_for(kernel, range, items == 0);
  for (std::uint32_t axis = 0; axis < 3; ++axis) {
    const std::uint64_t size = group[axis];
    const std::uint64_t rest =
        (size & (size - 1)) == 0 ? global[axis] & (size - 1) : global[axis] % size;
    if (rest != 0 && (!range.rounds_up() || axis >= launch.dimensions)) {
      refuse_launch(
          kernel,
          fmt::format("groups of {} do not divide {} work-items; change either, or "
                      "use kiln::at_least if the kernel checks its bounds",
                      shape_text(group, launch.dimensions), shape_text(global, launch.dimensions)));
    }
    launch.global[axis] = global[axis] + (rest != 0 ? size - rest : 0);
    launch.group[axis] = size;
    launch.offset[axis] = offset[axis];
  }
  return items != 0;
}

}  // namespace

bool plan_geometry(const KernelState& kernel, const Range& range, kiln_abi_launch& launch) {
  return plan_simple_row(kernel, range, launch) || plan_any_range(kernel, range, launch);
}

}  // namespace kiln::detail
