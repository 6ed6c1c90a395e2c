#include "device/launch/local_memory.hpp"

#include <fmt/format.h>

namespace kiln::detail {

void refuse_range_memory(const KernelState& kernel) {
  refuse_launch(
      kernel,
      "OpenCL C takes local memory as kiln::local arguments, not through Range::local_memory");
}

void refuse_local_memory(const KernelState& kernel, std::uint64_t bytes) {
  const DeviceInfo& device = kernel.device->info();
  refuse_launch(kernel, fmt::format("it needs {} bytes of local memory, {} of them for its own "
                                    "arrays, and {} ({}) has {}; use smaller tiles",
                                    bytes, kernel.info.local_memory, device.selector, device.name,
                                    device.local_memory));
}

}  // namespace kiln::detail
