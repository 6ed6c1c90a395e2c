#pragma once

#include <vulkan/vulkan_core.h>

#include <array>
#include <stdexcept>

#include "raw.hpp"

namespace kiln::bench::raw {

/// A `VkDevice` with one compute queue and buffer device addresses.
struct VulkanDevice {
  plugin::Library library{"libvulkan.so.1", "install the Vulkan loader"};
  KILN_RAW_FUNCTION(vkCreateDevice);
  KILN_RAW_FUNCTION(vkCreateInstance);
  KILN_RAW_FUNCTION(vkDestroyDevice);
  KILN_RAW_FUNCTION(vkEnumeratePhysicalDevices);
  KILN_RAW_FUNCTION(vkGetDeviceProcAddr);
  KILN_RAW_FUNCTION(vkGetDeviceQueue);
  KILN_RAW_FUNCTION(vkGetPhysicalDeviceMemoryProperties);
  KILN_RAW_FUNCTION(vkGetPhysicalDeviceProperties);
  KILN_RAW_FUNCTION(vkGetPhysicalDeviceQueueFamilyProperties);

  VkPhysicalDevice physical = VK_NULL_HANDLE;
  std::uint32_t family = 0;
  VkDevice device = VK_NULL_HANDLE;
  VkQueue queue = VK_NULL_HANDLE;

  explicit VulkanDevice(const std::string& name) {
    find_physical(name);
    find_family();
    const float priority = 0;
    const VkDeviceQueueCreateInfo queues{
        VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, family, 1, &priority};
    const VkPhysicalDeviceVulkan12Features features{
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
        .bufferDeviceAddress = VK_TRUE};
    const VkDeviceCreateInfo info{VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, &features, 0, 1, &queues};
    KILN_RAW_CHECK(vkCreateDevice(physical, &info, nullptr, &device));
    vkGetDeviceQueue(device, family, 0, &queue);
  }
  VulkanDevice(const VulkanDevice&) = delete;
  VulkanDevice& operator=(const VulkanDevice&) = delete;
  ~VulkanDevice() { vkDestroyDevice(device, nullptr); }

 private:
  void find_physical(const std::string& name) {
    const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                        .apiVersion = VK_API_VERSION_1_2};
    const VkInstanceCreateInfo info{VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, nullptr, 0,
                                    &application};
    VkInstance instance = VK_NULL_HANDLE;  // Kept: some drivers do not survive being unloaded.
    KILN_RAW_CHECK(vkCreateInstance(&info, nullptr, &instance));
    std::array<VkPhysicalDevice, 64> devices{};
    std::uint32_t count = devices.size();
    KILN_RAW_CHECK(vkEnumeratePhysicalDevices(instance, &count, devices.data()));
    for (VkPhysicalDevice candidate : std::span(devices.data(), count)) {
      VkPhysicalDeviceProperties properties{};
      vkGetPhysicalDeviceProperties(physical = candidate, &properties);
      if (name == properties.deviceName) return;
    }
    throw std::runtime_error("Vulkan lists no device named " + name);
  }

  /// The last family that computes, which is the one without graphics where there is one.
  void find_family() {
    std::array<VkQueueFamilyProperties, 16> families{};
    std::uint32_t count = families.size();
    vkGetPhysicalDeviceQueueFamilyProperties(physical, &count, families.data());
    for (std::uint32_t index = 0; index < count; ++index) {
      if ((families[index].queueFlags & VK_QUEUE_COMPUTE_BIT) != 0) family = index;
    }
  }
};

}  // namespace kiln::bench::raw
