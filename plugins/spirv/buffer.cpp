#include "buffer.hpp"

#include <fmt/format.h>

#include <kiln/backend/opencl_c.hpp>

namespace kiln::spirv {
namespace {

// The plugin ABI asks for this, and a mapping is sure of only 64.
constexpr std::uint64_t pinned_alignment = 128;

// NVIDIA 580 gives large pages only to memory that is dedicated to a buffer. With small ones, reads
// that are scattered over more than 8 MiB run at half speed.
constexpr std::uint64_t large_page = 2 << 20;

/// At most half of the allocations that the driver allows go to dedicated buffers.
std::uint64_t least_dedicated(const PhysicalDevice& device) {
  const std::uint32_t allowed = device.properties.limits.maxMemoryAllocationCount;
  return std::max(2 * large_page, device.info.memory / (allowed / 2));
}

}  // namespace

Buffer::Buffer(Context& context, std::uint64_t bytes, MemoryKind kind) : bytes_(bytes) {
  const Api& api = context.api;
  const PhysicalDevice& device = context.physical;
  const bool in_pieces = bytes > device.max_memory_object;
  const std::uint64_t most = kind == MemoryKind::host
                                 ? std::min(device.max_memory_object, device.info.max_allocation)
                                 : device.info.max_allocation;
  if (bytes > most) {
    throw Error(
        ErrorCode::out_of_memory,
        fmt::format("cannot allocate {} bytes: one Vulkan buffer holds {} here; use several", bytes,
                    most));
  }
  const std::uint64_t in_pages = backend::align_up(bytes, large_page);
  const bool dedicated = kind == MemoryKind::device && bytes >= least_dedicated(device) &&
                         in_pages <= std::min(most, device.max_memory_object);
  const std::array families{device.queue_family, device.transfer_family.value_or(0)};
  const VkBufferCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
      .flags = in_pieces ? VkBufferCreateFlags{VK_BUFFER_CREATE_SPARSE_BINDING_BIT} : 0,
      .size = dedicated ? in_pages : bytes,
      .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
               VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
               VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT |
               VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT,
      .sharingMode =
          device.transfer_family ? VK_SHARING_MODE_CONCURRENT : VK_SHARING_MODE_EXCLUSIVE,
      .queueFamilyIndexCount = families.size(),
      .pQueueFamilyIndices = families.data()};
  buffer_ = KILN_VULKAN_CREATE(api, Buffer, info);
  VkMemoryRequirements wanted{};
  api.vkGetBufferMemoryRequirements(api.device, handle(), &wanted);
  if (in_pieces) {
    bind_in_pieces(context, wanted);
  } else {
    const auto& memory = memory_.emplace_back(context.allocator(kind), wanted,
                                              dedicated ? handle() : VK_NULL_HANDLE);
    check(api.vkBindBufferMemory(api.device, handle(), memory.memory(), memory.offset()),
          "vkBindBufferMemory");
  }
  const VkBufferDeviceAddressInfo which{.sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                                        .buffer = handle()};
  address_ = api.vkGetBufferDeviceAddress(api.device, &which);
}

void Buffer::bind_in_pieces(Context& context, VkMemoryRequirements wanted) {
  // Equal pieces are all too large to share a block, so each starts one, which aligns it.
  const std::uint64_t total = wanted.size;
  const std::uint64_t pieces = total / (context.physical.max_memory_object / 2) + 1;
  const std::uint64_t piece = backend::align_up(total / pieces + 1, wanted.alignment);
  std::vector<VkSparseMemoryBind> binds;
  for (std::uint64_t at = 0; at < total; at += piece) {
    wanted.size = std::min(piece, total - at);
    const auto& memory = memory_.emplace_back(context.allocator(MemoryKind::device), wanted);
    binds.push_back({at, wanted.size, memory.memory(), memory.offset()});
  }
  const VkSparseBufferMemoryBindInfo whole{handle(), static_cast<std::uint32_t>(binds.size()),
                                           binds.data()};
  const VkBindSparseInfo info{
      .sType = VK_STRUCTURE_TYPE_BIND_SPARSE_INFO, .bufferBindCount = 1, .pBufferBinds = &whole};
  context.compute_queue().bind_sparse(info);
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
