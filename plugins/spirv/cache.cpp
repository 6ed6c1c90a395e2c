#include "cache.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstring>
#include <kiln/plugin/default_cache.hpp>
#include <kiln/plugin/host.hpp>

#include "compiler.hpp"
#include "device.hpp"
#include "format/binary.hpp"

namespace kiln::spirv {
namespace {

using CacheHeader = VkPipelineCacheHeaderVersionOne;

std::string driver_identity(const PhysicalDevice& device) {
  const VkPhysicalDeviceProperties& properties = device.properties;
  return fmt::format("{} {:x}:{:x}:{:x}:{:02x}", device.info.driver, properties.vendorID,
                     properties.deviceID, properties.driverVersion,
                     fmt::join(properties.pipelineCacheUUID, ""));
}

bool has_header_of(const VkPhysicalDeviceProperties& device, std::string_view data) {
  CacheHeader header{sizeof header, VK_PIPELINE_CACHE_HEADER_VERSION_ONE, device.vendorID,
                     device.deviceID};
  std::memcpy(header.pipelineCacheUUID, device.pipelineCacheUUID, VK_UUID_SIZE);
  return data.starts_with({reinterpret_cast<const char*>(&header), sizeof header});
}

}  // namespace

std::string Cache::toolchain(backend::Device* device, std::string_view) const {
  std::string lines = plugin::toolchain_file("spirv-compiler", compiler_path());
  if (device != nullptr) {
    lines += "driver=" + driver_identity(static_cast<Device*>(device)->physical()) + "\n";
  }
  return lines;
}

std::uint32_t Cache::rank(std::string_view device_target, std::string_view binary_target) const {
  try {
    return Target::parse(device_target).rank(Target::parse(binary_target));
  } catch (const Error&) {
    return 0;  // A later Kiln made the binary, for a feature that this one cannot enable.
  }
}

void Cache::check(std::string_view binary) const { StoredBinary::decode(binary); }

StoredPipeline::StoredPipeline(const Context& context, std::string_view identity)
    : context_(context),
      key_(fmt::format("spirv pipeline\n{}\n{}", driver_identity(context.physical), identity)) {
  std::string data = plugin::store_find(key_).value_or("");
  if (!has_header_of(context.physical.properties, data)) data.clear();
  found_bytes_ = data.size();
  plugin::log_debug(fmt::format("found {} bytes of stored pipeline data", found_bytes_));
  const VkPipelineCacheCreateInfo info{.sType = VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO,
                                       .initialDataSize = data.size(),
                                       .pInitialData = data.data()};
  cache_ = KILN_VULKAN_CREATE(context.api, PipelineCache, info);
}

void StoredPipeline::save() const {
  const Api& api = context_.api;
  std::size_t bytes = 0;
  if (api.vkGetPipelineCacheData(api.device, cache(), &bytes, nullptr) != VK_SUCCESS) return;
  if (bytes <= sizeof(CacheHeader) || bytes == found_bytes_) return;
  std::string data(bytes, '\0');
  if (api.vkGetPipelineCacheData(api.device, cache(), &bytes, data.data()) != VK_SUCCESS) return;
  data.resize(bytes);
  plugin::store_put(key_, data);
}

}  // namespace kiln::spirv
