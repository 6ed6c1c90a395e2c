#include "raw.hpp"

#include <stdexcept>

namespace kiln::bench::raw {

std::unique_ptr<Device> open([[maybe_unused]] const DeviceInfo& info) {
#ifdef KILN_RAW_CUDA
  if (info.backend == "cuda") return open_cuda(info);
#endif
#ifdef KILN_RAW_OPENCL
  if (info.backend == "opencl") return open_opencl(info);
#endif
#ifdef KILN_RAW_VULKAN
  if (info.backend == "spirv") return open_vulkan(info);
#endif
  return nullptr;
}

void check(int status, const char* call) {
  if (status != 0) throw std::runtime_error(call + (" failed with " + std::to_string(status)));
}

}  // namespace kiln::bench::raw
