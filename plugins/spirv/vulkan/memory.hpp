#pragma once

#include <cstddef>
#include <list>
#include <map>
#include <mutex>
#include <optional>
#include <set>

#include "api.hpp"

namespace kiln::spirv {

/// The free parts of a range of bytes. Neighbours are joined.
class FreeRanges {
 public:
  explicit FreeRanges(std::uint64_t bytes) { add(0, bytes); }

  /// Takes the start of the smallest part that is large enough.
  std::optional<std::uint64_t> take(std::uint64_t bytes);
  /// Returns the size of the free part that the bytes have joined.
  std::uint64_t give_back(std::uint64_t offset, std::uint64_t bytes);

 private:
  void add(std::uint64_t offset, std::uint64_t bytes);
  void remove(std::uint64_t offset, std::uint64_t bytes);

  std::map<std::uint64_t, std::uint64_t> by_offset_;
  std::set<std::pair<std::uint64_t, std::uint64_t>> by_size_;
};

enum class MemoryKind {
  device,
  host,  ///< Mapped, and coherent so that no range is ever flushed.
};

/// Hands out one kind of memory, for buffers or for images. Small ones share blocks, since a driver
/// may allow as few as 4,096 allocations. Thread-safe.
class Allocator {
  struct Block {
    Owned<VkDeviceMemory> memory;
    std::uint64_t bytes;
    std::byte* mapped;
    FreeRanges free;
  };

 public:
  /// A part of a block, given back on destruction.
  class Allocation {
   public:
    /// With `only_for`, it is a whole block that is dedicated to that buffer.
    Allocation(Allocator& owner, const VkMemoryRequirements& wanted,
               VkBuffer only_for = VK_NULL_HANDLE);
    Allocation(const Allocation&) = delete;
    Allocation& operator=(const Allocation&) = delete;
    ~Allocation();

    [[nodiscard]] VkDeviceMemory memory() const { return block_->memory.get(); }
    [[nodiscard]] std::uint64_t offset() const { return offset_; }
    /// Null for device memory.
    [[nodiscard]] std::byte* mapped() const {
      return block_->mapped != nullptr ? block_->mapped + offset_ : nullptr;
    }

   private:
    Allocator& owner_;
    std::list<Block>::iterator block_;
    std::uint64_t offset_ = 0;
    std::uint64_t bytes_;
    bool shares_ = false;
  };

  Allocator(const Api& api, const VkPhysicalDeviceMemoryProperties& memory, MemoryKind kind)
      : api_(api), memory_(memory), kind_(kind) {}

 private:
  [[nodiscard]] std::uint32_t choose_type(std::uint32_t allowed_types) const;
  [[nodiscard]] std::optional<Block> allocate_block(std::uint64_t bytes, std::uint32_t type,
                                                    bool may_fail,
                                                    VkBuffer only_for = VK_NULL_HANDLE) const;
  void add_block(std::uint64_t least_bytes, std::uint32_t allowed_types);

  const Api& api_;
  const VkPhysicalDeviceMemoryProperties& memory_;
  MemoryKind kind_;
  std::mutex mutex_;
  std::list<Block> blocks_;
  std::uint64_t shared_bytes_ = 0;  ///< Handed out in small allocations.
};

}  // namespace kiln::spirv
