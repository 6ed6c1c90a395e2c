#include "buffer.hpp"

#include <kiln/backend/opencl_c.hpp>

namespace kiln::spirv {
namespace {

// The plugin ABI asks for this, and a mapping is sure of only 64.
constexpr std::uint64_t pinned_alignment = 128;

}  // namespace

Buffer::Buffer(Context& context, std::uint64_t bytes, MemoryKind kind) : bytes_(bytes) {
  const Api& api = context.api;
  if (bytes > context.physical.info.max_allocation) {
    throw Error(ErrorCode::out_of_memory,
                "cannot allocate " + std::to_string(bytes) + " bytes: one Vulkan buffer holds " +
                    std::to_string(context.physical.info.max_allocation) + " here; use several");
  }
  const VkBufferCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
      .size = bytes,
      .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
               VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
               VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT};
  buffer_ = KILN_VULKAN_CREATE(api, Buffer, info);
  VkMemoryRequirements wanted{};
  api.vkGetBufferMemoryRequirements(api.device, handle(), &wanted);
  memory_.emplace(context.allocator(kind), wanted);
  check(api.vkBindBufferMemory(api.device, handle(), memory_->memory(), memory_->offset()),
        "vkBindBufferMemory");
  const VkBufferDeviceAddressInfo which{.sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                                        .buffer = handle()};
  address_ = api.vkGetBufferDeviceAddress(api.device, &which);
}

void* PinnedMemory::allocate(Context& context, std::uint64_t bytes) {
  const std::uint64_t padded = std::max(bytes, bytes + pinned_alignment);  // The sum may wrap.
  auto buffer = std::make_unique<Buffer>(context, padded, MemoryKind::host);
  const std::uintptr_t start =
      backend::align_up(reinterpret_cast<std::uintptr_t>(buffer->mapped()), pinned_alignment);
  const std::unique_lock lock(mutex_);
  buffers_.emplace(start, std::move(buffer));
  return reinterpret_cast<void*>(start);
}

void PinnedMemory::free(void* memory) {
  const std::unique_lock lock(mutex_);
  buffers_.erase(reinterpret_cast<std::uintptr_t>(memory));
}

std::optional<Location> PinnedMemory::find(const void* memory, std::uint64_t bytes) const {
  const auto address = reinterpret_cast<std::uintptr_t>(memory);
  const std::shared_lock lock(mutex_);
  const auto below = buffers_.lower_bound(address);
  if (below == buffers_.end()) return std::nullopt;
  const Buffer& buffer = *below->second;
  const std::uint64_t offset = address - reinterpret_cast<std::uintptr_t>(buffer.mapped());
  if (offset + bytes > buffer.size()) return std::nullopt;
  return location_in(buffer, offset);
}

}  // namespace kiln::spirv
