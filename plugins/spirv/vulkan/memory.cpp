#include "vulkan/memory.hpp"

#include <algorithm>
#include <kiln/backend/opencl_c.hpp>
#include <kiln/error.hpp>

namespace kiln::spirv {
namespace {

// All that one allocator serves has one alignment and one set of memory types, as all buffers do.
// With every size a multiple of that alignment, every offset is one too.
constexpr std::uint64_t least_alignment = 256;
constexpr std::uint64_t smallest_block = 2 << 20;
constexpr std::uint64_t largest_shared_block = 128 << 20;
constexpr std::uint64_t largest_shared_allocation = 32 << 20;

}  // namespace

std::optional<std::uint64_t> FreeRanges::take(std::uint64_t bytes) {
  const auto best = by_size_.lower_bound({bytes, 0});
  if (best == by_size_.end()) return std::nullopt;
  const auto [size, offset] = *best;
  remove(offset, size);
  if (size > bytes) add(offset + bytes, size - bytes);
  return offset;
}

std::uint64_t FreeRanges::give_back(std::uint64_t offset, std::uint64_t bytes) {
  if (const auto after = by_offset_.find(offset + bytes); after != by_offset_.end()) {
    bytes += after->second;
    remove(after->first, after->second);
  }
  if (const auto next = by_offset_.lower_bound(offset); next != by_offset_.begin()) {
    if (const auto [start, size] = *std::prev(next); start + size == offset) {
      remove(start, size);
      offset = start;
      bytes += size;
    }
  }
  add(offset, bytes);
  return bytes;
}

void FreeRanges::add(std::uint64_t offset, std::uint64_t bytes) {
  by_offset_.emplace(offset, bytes);
  by_size_.emplace(bytes, offset);
}

void FreeRanges::remove(std::uint64_t offset, std::uint64_t bytes) {
  by_offset_.erase(offset);
  by_size_.erase({bytes, offset});
}

Allocator::Allocation::Allocation(Allocator& owner, const VkMemoryRequirements& wanted,
                                  VkBuffer only_for)
    : owner_(owner),
      bytes_(backend::align_up(wanted.size, std::max(wanted.alignment, least_alignment))) {
  const std::scoped_lock lock(owner.mutex_);
  if (only_for != VK_NULL_HANDLE) {
    bytes_ = wanted.size;
    const std::uint32_t type = owner.choose_type(wanted.memoryTypeBits);
    block_ = owner.blocks_.insert(
        owner.blocks_.end(), *owner.allocate_block(bytes_, type, /*may_fail=*/false, only_for));
    block_->free.take(bytes_);
    return;
  }
  for (block_ = owner.blocks_.begin();; ++block_) {
    if (block_ == owner.blocks_.end()) {
      owner.add_block(bytes_, wanted.memoryTypeBits);
      block_ = owner.blocks_.begin();
    }
    if (const std::optional<std::uint64_t> offset = block_->free.take(bytes_)) {
      offset_ = *offset;
      break;
    }
  }
  shares_ = bytes_ <= largest_shared_allocation;
  if (shares_) owner.shared_bytes_ += bytes_;
}

Allocator::Allocation::~Allocation() {
  const std::scoped_lock lock(owner_.mutex_);
  if (shares_) owner_.shared_bytes_ -= bytes_;
  if (block_->free.give_back(offset_, bytes_) != block_->bytes) return;
  // A lone small block stays, so that a short-lived buffer does not go to the driver each time.
  if (owner_.blocks_.size() > 1 || block_->bytes > smallest_block) owner_.blocks_.erase(block_);
}

std::uint32_t Allocator::choose_type(std::uint32_t allowed_types) const {
  constexpr VkMemoryPropertyFlags mappable =
      VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  const bool host = kind_ == MemoryKind::host;
  const VkMemoryPropertyFlags best =
      host ? mappable | VK_MEMORY_PROPERTY_HOST_CACHED_BIT
           : VkMemoryPropertyFlags{VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT};
  for (const VkMemoryPropertyFlags wanted : {best, host ? mappable : 0}) {
    for (std::uint32_t type = 0; type < memory_.memoryTypeCount; ++type) {
      const bool allowed = (allowed_types >> type & 1) != 0;
      if (allowed && (memory_.memoryTypes[type].propertyFlags & wanted) == wanted) return type;
    }
  }
  throw Error(ErrorCode::internal, "the Vulkan driver offers no suitable memory");
}

std::optional<Allocator::Block> Allocator::allocate_block(std::uint64_t bytes, std::uint32_t type,
                                                          bool may_fail, VkBuffer only_for) const {
  const VkMemoryDedicatedAllocateInfo dedicated{
      .sType = VK_STRUCTURE_TYPE_MEMORY_DEDICATED_ALLOCATE_INFO, .buffer = only_for};
  const VkMemoryAllocateFlagsInfo flags{.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                        .pNext = only_for != VK_NULL_HANDLE ? &dedicated : nullptr,
                                        .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
  const VkMemoryAllocateInfo info{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &flags, bytes, type};
  if (bytes > memory_.memoryHeaps[memory_.memoryTypes[type].heapIndex].size && !may_fail) {
    throw_failure(VK_ERROR_OUT_OF_DEVICE_MEMORY, "vkAllocateMemory");
  }
  VkDeviceMemory handle = VK_NULL_HANDLE;
  const VkResult result = api_.vkAllocateMemory(api_.device, &info, nullptr, &handle);
  if (result != VK_SUCCESS && may_fail) return std::nullopt;
  check(result, "vkAllocateMemory");
  Owned<VkDeviceMemory> memory(api_.device, handle, api_.vkFreeMemory);
  void* mapped = nullptr;
  if (kind_ == MemoryKind::host) {
    check(api_.vkMapMemory(api_.device, handle, 0, VK_WHOLE_SIZE, 0, &mapped), "vkMapMemory");
  }
  return Block{std::move(memory), bytes, static_cast<std::byte*>(mapped), FreeRanges(bytes)};
}

void Allocator::add_block(std::uint64_t least_bytes, std::uint32_t allowed_types) {
  const std::uint32_t type = choose_type(allowed_types);
  // Blocks grow with use, so that a small program holds little.
  const std::uint64_t roomy = std::clamp(shared_bytes_, smallest_block, largest_shared_block);
  std::optional<Block> block;
  if (least_bytes <= largest_shared_allocation && least_bytes < roomy) {
    block = allocate_block(roomy, type, /*may_fail=*/true);
  }
  if (!block) block = allocate_block(least_bytes, type, /*may_fail=*/false);
  blocks_.push_front(std::move(*block));
}

}  // namespace kiln::spirv
