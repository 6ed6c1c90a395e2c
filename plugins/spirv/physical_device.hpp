#pragma once

#include <kiln/device_info.hpp>
#include <vector>

#include "api.hpp"
#include "features.hpp"
#include "target.hpp"

namespace kiln::spirv {

/// What the driver says of one device.
struct PhysicalDevice {
  VkPhysicalDevice handle = VK_NULL_HANDLE;
  VkPhysicalDeviceProperties properties{};
  VkPhysicalDeviceMemoryProperties memory{};
  Extensions extensions;
  std::uint32_t queue_family = 0;
  VkQueueFamilyProperties queues{};
  Target target;
  DeviceInfo info;
};

/// Every device that Kiln can use. Throws `ErrorCode::unavailable`, with the reason, if none.
std::vector<PhysicalDevice> find_physical_devices(const Instance& instance);

}  // namespace kiln::spirv
