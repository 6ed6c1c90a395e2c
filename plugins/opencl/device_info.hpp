#pragma once

#include <kiln/device_info.hpp>

#include "api.hpp"

namespace kiln::opencl {

/// A device of some platform, before it is opened.
struct PhysicalDevice {
  cl_platform_id platform;
  cl_device_id id;
  DeviceInfo info;
  std::vector<std::string> extensions;
  bool nvidia;
};

/// The usable devices of every platform, in the loader's order. Throws if there is none.
std::vector<PhysicalDevice> find_devices();

}  // namespace kiln::opencl
