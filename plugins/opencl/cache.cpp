#include "cache.hpp"

#include <cstdlib>

#include "device.hpp"

namespace kiln::opencl {
namespace {

/// Every object of an installable driver starts with its dispatch table, whose second entry is that
/// driver's own clGetPlatformInfo.
std::string driver_file(cl_platform_id platform) {
  return backend::file_containing((*reinterpret_cast<void* const* const*>(platform))[1]);
}

}  // namespace

std::string Cache::toolchain(backend::Device* device, std::string_view /*language*/) const {
  if (device == nullptr) return {};
  const PhysicalDevice& physical = static_cast<Device*>(device)->physical();
  std::string lines =
      "driver=" + physical.info.driver +
      "\nplatform=" + query_text(api.clGetPlatformInfo, physical.platform, CL_PLATFORM_VERSION) +
      "\n" + plugin::toolchain_file("driver library", driver_file(physical.platform));
  // Drivers add these to the options of every build.
  for (const char* name :
       {"POCL_EXTRA_BUILD_FLAGS", "AMD_OCL_BUILD_OPTIONS", "AMD_OCL_BUILD_OPTIONS_APPEND"}) {
    if (const char* value = std::getenv(name)) lines.append(name).append("=").append(value) += '\n';
  }
  return lines;
}

}  // namespace kiln::opencl
