// Stands in for libvulkan.so.1, and passes every call to the real one, `$MOCK_LOADER`. It gives the
// device the traits that `$MOCK_TRAITS` names, and prints what it is asked for on standard error.
// For one device and one thread, but for the trait `compile_only`: that leaves the device as it is
// and takes all work to be done at once, for a driver with no GPU behind it.
#include <dlfcn.h>
#include <vulkan/vulkan_core.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <span>
#include <string_view>

namespace {

template <auto mock>
decltype(mock) real = nullptr;

bool has(std::string_view trait) {
  return std::string_view(std::getenv("MOCK_TRAITS")).find(trait) != std::string_view::npos;
}

/// Calls `change` with the struct of that type in a chain, if there is one.
template <class Struct>
void edit(void* chain, VkStructureType type, const auto& change) {
  for (auto* link = static_cast<VkBaseOutStructure*>(chain); link != nullptr; link = link->pNext) {
    if (link->sType == type) change(*reinterpret_cast<Struct*>(link));
  }
}

void get_properties(VkPhysicalDevice device, VkPhysicalDeviceProperties2* properties) {
  real<get_properties>(device, properties);
  edit<VkPhysicalDeviceVulkan12Properties>(
      properties, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES, [](auto& v12) {
        v12.driverID = VK_DRIVER_ID_INTEL_OPEN_SOURCE_MESA;
        v12.denormBehaviorIndependence = VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_32_BIT_ONLY;
        v12.shaderDenormPreserveFloat64 = has("denormals");
        v12.shaderDenormPreserveFloat16 = has("denormals");
        v12.roundingModeIndependence = VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_32_BIT_ONLY;
      });
  edit<VkPhysicalDeviceSubgroupSizeControlProperties>(
      properties, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES,
      [](auto& widths) {
        widths.minSubgroupSize = 1;
        widths.maxComputeWorkgroupSubgroups = has("few_subgroups") ? 2 : 1024;
      });
}

void get_features(VkPhysicalDevice device, VkPhysicalDeviceFeatures2* features) {
  real<get_features>(device, features);
  if (has("no_images")) features->features.shaderStorageImageWriteWithoutFormat = VK_FALSE;
  edit<VkPhysicalDeviceVulkan12Features>(
      features, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
      [](auto& v12) { v12.shaderSharedInt64Atomics = VK_FALSE; });
  edit<VkPhysicalDeviceVulkan13Features>(
      features, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
      [](auto& v13) { v13.subgroupSizeControl = !has("no_size_control"); });
}

void get_families(VkPhysicalDevice device, std::uint32_t* count, VkQueueFamilyProperties* items) {
  real<get_families>(device, count, items);
  if (!has("transfer_family")) return;
  if (items != nullptr) items[*count] = {VK_QUEUE_TRANSFER_BIT, 1, 64, {1, 1, 1}};
  ++*count;
}

VkResult get_extensions(VkPhysicalDevice device, const char* layer, std::uint32_t* count,
                        VkExtensionProperties* items) {
  const VkResult result = real<get_extensions>(device, layer, count, items);
  for (VkExtensionProperties& item : std::span(items, items != nullptr ? *count : 0)) {
    const std::string_view name = item.extensionName;
    if ((has("no_calibration") && name.ends_with("_timestamps")) ||
        (has("no_push") && name == VK_KHR_PUSH_DESCRIPTOR_EXTENSION_NAME)) {
      item.extensionName[0] = '\0';
    }
  }
  return result;
}

VkResult create_device(VkPhysicalDevice physical, const VkDeviceCreateInfo* info,
                       const VkAllocationCallbacks* allocator, VkDevice* device) {
  std::fprintf(stderr, "queue families: %u\n", info->queueCreateInfoCount);
  for (const char* name : std::span(info->ppEnabledExtensionNames, info->enabledExtensionCount)) {
    std::fprintf(stderr, "extension: %s\n", name);
  }
  if (info->queueCreateInfoCount > 1) return VK_ERROR_INITIALIZATION_FAILED;
  return real<create_device>(physical, info, allocator, device);
}

VkResult create_pipelines(VkDevice device, VkPipelineCache cache, std::uint32_t count,
                          const VkComputePipelineCreateInfo* info,
                          const VkAllocationCallbacks* allocator, VkPipeline* pipelines) {
  const auto* width =
      static_cast<const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo*>(info->stage.pNext);
  std::fprintf(stderr, "sub-groups: %s width, %s\n", width != nullptr ? "fixed" : "any",
               info->stage.flags != 0 ? "full" : "maybe partial");
  return real<create_pipelines>(device, cache, count, info, allocator, pipelines);
}

std::map<VkCommandBuffer, unsigned> dispatches;
unsigned all_dispatches = 0;

VkResult begin(VkCommandBuffer commands, const VkCommandBufferBeginInfo* info) {
  dispatches[commands] = 0;
  return real<begin>(commands, info);
}

void dispatch(VkCommandBuffer commands, std::uint32_t x, std::uint32_t y, std::uint32_t z) {
  ++dispatches[commands];
  ++all_dispatches;
  if (!has("no_work")) real<dispatch>(commands, x, y, z);
}

VkResult submit(VkQueue queue, std::uint32_t count, const VkSubmitInfo* info, VkFence fence) {
  unsigned total = 0;
  for (VkCommandBuffer commands : std::span(info->pCommandBuffers, info->commandBufferCount)) {
    total += dispatches[commands];
  }
  std::fprintf(stderr, "dispatches: %u\nencoded: %u\n", total, all_dispatches);
  return real<submit>(queue, count, info, fence);
}

std::atomic<unsigned> submissions_since_compile = 0;

VkResult compile(VkDevice device, VkPipelineCache cache, std::uint32_t count,
                 const VkComputePipelineCreateInfo* info, const VkAllocationCallbacks* allocator,
                 VkPipeline* pipelines) {
  submissions_since_compile = 0;
  const VkResult result = real<compile>(device, cache, count, info, allocator, pipelines);
  std::fprintf(stderr, "pipeline %s\n", result == VK_SUCCESS ? "compiled" : "refused");
  return result;
}

/// Fails now and then, which ends a loop that waits for a result.
VkResult drop_work(VkQueue, std::uint32_t, const void*, VkFence) {
  return ++submissions_since_compile % 10000 == 0 ? VK_ERROR_UNKNOWN : VK_SUCCESS;
}

VkResult get_progress(VkDevice, VkSemaphore, std::uint64_t* value) {
  *value = UINT64_MAX - 1;
  return VK_SUCCESS;
}

VkResult get_time(VkDevice, VkQueryPool, std::uint32_t, std::uint32_t, std::size_t bytes,
                  void* data, VkDeviceSize, VkQueryResultFlags) {
  std::memset(data, 0, bytes);
  return VK_SUCCESS;
}

PFN_vkVoidFunction find_in_device(VkDevice device, const char* name);

template <auto mock>
PFN_vkVoidFunction replace(PFN_vkVoidFunction function) {
  real<mock> = reinterpret_cast<decltype(mock)>(function);
  return reinterpret_cast<PFN_vkVoidFunction>(mock);
}

PFN_vkVoidFunction mocked(std::string_view name, PFN_vkVoidFunction function) {
  using Rows = std::map<std::string_view, PFN_vkVoidFunction (*)(PFN_vkVoidFunction)>;
  static const Rows compiling{
      {"vkCreateComputePipelines", replace<compile>},
      {"vkGetDeviceProcAddr", replace<find_in_device>},
      {"vkGetQueryPoolResults", replace<get_time>},
      {"vkGetSemaphoreCounterValue", replace<get_progress>},
      {"vkQueueBindSparse", replace<drop_work>},
      {"vkQueueSubmit", replace<drop_work>},
  };
  static const Rows pretending{
      {"vkBeginCommandBuffer", replace<begin>},
      {"vkCmdDispatch", replace<dispatch>},
      {"vkCreateComputePipelines", replace<create_pipelines>},
      {"vkCreateDevice", replace<create_device>},
      {"vkEnumerateDeviceExtensionProperties", replace<get_extensions>},
      {"vkGetDeviceProcAddr", replace<find_in_device>},
      {"vkGetPhysicalDeviceFeatures2", replace<get_features>},
      {"vkGetPhysicalDeviceProperties2", replace<get_properties>},
      {"vkGetPhysicalDeviceQueueFamilyProperties", replace<get_families>},
      {"vkQueueSubmit", replace<submit>},
  };
  const Rows& rows = has("compile_only") ? compiling : pretending;
  const auto row = rows.find(name);
  return row != rows.end() ? row->second(function) : function;
}

PFN_vkVoidFunction find_in_device(VkDevice device, const char* name) {
  return mocked(name, real<find_in_device>(device, name));
}

}  // namespace

extern "C" [[gnu::visibility("default")]] PFN_vkVoidFunction vkGetInstanceProcAddr(
    VkInstance instance, const char* name) {
  static const auto find = reinterpret_cast<PFN_vkGetInstanceProcAddr>(
      ::dlsym(::dlopen(std::getenv("MOCK_LOADER"), RTLD_NOW), "vkGetInstanceProcAddr"));
  return mocked(name, find(instance, name));
}
