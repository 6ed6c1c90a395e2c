#include "cache.hpp"

#include <cstdlib>

#include "device.hpp"

namespace kiln::opencl {
namespace {

constexpr std::uint64_t image_format = 1;

/// Every object of an installable driver starts with its dispatch table, whose second entry is that
/// driver's own clGetPlatformInfo.
std::string driver_file(cl_platform_id platform) {
  return backend::file_containing((*reinterpret_cast<void* const* const*>(platform))[1]);
}

}  // namespace

std::string Image::encode() const {
  return backend::WireWriter().number(image_format).bytes(options).bytes(binary).take();
}

Image Image::decode(std::string_view image) {
  backend::WireReader in(image);
  if (in.number() != image_format) {
    throw Error(ErrorCode::bad_format, "this OpenCL binary was stored by a later Kiln");
  }
  return {in.bytes(), in.bytes()};
}

std::string Cache::toolchain(backend::Device* device, std::string_view /*language*/) const {
  if (device == nullptr) return {};
  const DeviceFacts& facts = static_cast<Device*>(device)->facts();
  std::string lines = "driver=" + facts.info.driver + "\nplatform=" +
                      query_text(api.clGetPlatformInfo, facts.platform, CL_PLATFORM_VERSION) +
                      "\n" + plugin::toolchain_file("driver library", driver_file(facts.platform));
  // Drivers add these to the options of every build.
  for (const char* name :
       {"POCL_EXTRA_BUILD_FLAGS", "AMD_OCL_BUILD_OPTIONS", "AMD_OCL_BUILD_OPTIONS_APPEND"}) {
    if (const char* value = std::getenv(name)) lines.append(name).append("=").append(value) += '\n';
  }
  return lines;
}

}  // namespace kiln::opencl
