#pragma once

#include <algorithm>
#include <kiln/backend/opencl_c.hpp>

#include "device/device_state.hpp"
#include "device/launch/arguments.hpp"

namespace kiln::detail {

[[noreturn, gnu::cold]] void refuse_range_memory(const KernelState& kernel);
[[noreturn, gnu::cold]] void refuse_local_memory(const KernelState& kernel, std::uint64_t bytes);

/// Throws unless the device has all the local memory that the launch needs.
inline void check_local_memory(const KernelState& kernel, const kiln_abi_launch& launch) {
  const auto capped = [](std::uint64_t bytes) {
    return std::min<std::uint64_t>(bytes, 1ULL << 48);
  };
  if (launch.local_memory != 0 && kernel.refuses_range_memory) refuse_range_memory(kernel);
  backend::LocalLayout layout(kernel.info.local_memory + capped(launch.local_memory));
  for (const kiln_abi_argument& argument : std::span(launch.arguments, launch.argument_count)) {
    if (argument.kind == KILN_ABI_PARAMETER_LOCAL) layout.add(capped(argument.bytes));
  }
  if (layout.size() > kernel.device->info().local_memory)
    refuse_local_memory(kernel, layout.size());
}

}  // namespace kiln::detail
