#include "queue.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <thread>

#include "program.hpp"

namespace host {
namespace {

using kiln::backend::from_handle;

std::byte* address(kiln::backend::Buffer& buffer, std::uint64_t offset) {
  return static_cast<Buffer&>(buffer).at(offset);
}

/// Runs the groups from `first` up to `last`, counted along x, then y, then z.
void run_groups(const kiln::backend::Launch& launch, const void* const* arguments,
                std::uint64_t first, std::uint64_t last) {
  Group group{};
  std::copy_n(launch.global, 3, group.global_size);
  std::copy_n(launch.offset, 3, group.offset);
  std::copy_n(launch.group, 3, group.size);
  const std::uint64_t columns = launch.global[0] / launch.group[0];
  const std::uint64_t rows = launch.global[1] / launch.group[1];
  for (std::uint64_t index = first; index < last; ++index) {
    group.id[0] = index % columns;
    group.id[1] = index / columns % rows;
    group.id[2] = index / columns / rows;
    from_handle<Kernel>(launch.kernel).row.run(group, arguments);
  }
}

}  // namespace

Buffer::Buffer(std::uint64_t bytes)
    : memory_(static_cast<std::byte*>(std::malloc(bytes)), std::free) {
  if (!memory_) throw kiln::Error(kiln::ErrorCode::out_of_memory, "the host has no more memory");
}

void Queue::launch(const kiln::backend::Launch& launch) {
  std::vector<const void*> arguments;
  for (const kiln::backend::Argument& argument : kiln::backend::arguments_of(launch)) {
    if (argument.kind == KILN_ABI_PARAMETER_VALUE) {
      arguments.push_back(argument.value);
    } else {
      arguments.push_back(argument.buffer != nullptr
                              ? from_handle<Buffer>(argument.buffer).at(argument.offset)
                              : nullptr);
    }
  }

  std::uint64_t groups = 1;
  for (int axis = 0; axis < 3; ++axis) groups *= launch.global[axis] / launch.group[axis];
  const std::uint64_t share = (groups - 1) / std::max(std::thread::hardware_concurrency(), 1U) + 1;
  std::vector<std::jthread> helpers;
  for (std::uint64_t first = share; first < groups; first += share) {
    helpers.emplace_back(run_groups, launch, arguments.data(), first,
                         std::min(first + share, groups));
  }
  run_groups(launch, arguments.data(), 0, share);
}

void Queue::write(kiln::backend::Buffer& to, std::uint64_t offset, const void* from,
                  std::uint64_t bytes) {
  std::memcpy(address(to, offset), from, bytes);
}

void Queue::read(kiln::backend::Buffer& from, std::uint64_t offset, void* to, std::uint64_t bytes) {
  std::memcpy(to, address(from, offset), bytes);
}

void Queue::copy(kiln::backend::Buffer& from, std::uint64_t from_offset, kiln::backend::Buffer& to,
                 std::uint64_t to_offset, std::uint64_t bytes) {
  std::memcpy(address(to, to_offset), address(from, from_offset), bytes);
}

void Queue::fill(kiln::backend::Buffer& to, std::uint64_t offset, std::uint64_t bytes,
                 std::uint32_t pattern, std::uint32_t width) {
  std::byte* first = address(to, offset);
  for (std::uint64_t i = 0; i < bytes; ++i)
    first[i] = static_cast<std::byte>(pattern >> 8 * (i & (width - 1)));
}

}  // namespace host
