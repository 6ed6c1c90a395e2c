#pragma once

#include <kiln/backend/interfaces.hpp>
#include <list>
#include <map>
#include <optional>
#include <shared_mutex>

#include "vulkan/context.hpp"

namespace kiln::spirv {

/// A `VkBuffer` with its memory, good for transfers, descriptors and access by address.
class Buffer final : public backend::Buffer {
 public:
  Buffer(Context& context, std::uint64_t bytes, MemoryKind kind);

  [[nodiscard]] VkBuffer handle() const { return buffer_.get(); }
  [[nodiscard]] VkDeviceAddress address() const { return address_; }
  [[nodiscard]] std::uint64_t size() const { return bytes_; }
  /// Null for device memory.
  [[nodiscard]] std::byte* mapped() const { return memory_.front().mapped(); }
  [[nodiscard]] backend::NativeHandle native_handle() const override {
    return reinterpret_cast<std::uint64_t>(handle());
  }

 private:
  void bind_in_pieces(Context& context, VkMemoryRequirements wanted);

  std::list<Allocator::Allocation> memory_;
  Owned<VkBuffer> buffer_;
  VkDeviceAddress address_ = 0;
  std::uint64_t bytes_;
};

/// A place in a buffer.
struct Location {
  VkBuffer buffer;
  std::uint64_t offset;
};

inline Location location_in(const backend::Buffer& buffer, std::uint64_t offset = 0) {
  return {static_cast<const Buffer&>(buffer).handle(), offset};
}

/// The application's pinned memory, which the device reaches with no staging. Thread-safe.
class PinnedMemory {
 public:
  void* allocate(Context& context, std::uint64_t bytes);
  void free(void* memory);
  /// Where the range lies, if all of it is pinned.
  [[nodiscard]] std::optional<Location> find(const void* memory, std::uint64_t bytes) const;

 private:
  mutable std::shared_mutex mutex_;
  /// By the address that `allocate` gave.
  std::map<std::uintptr_t, std::unique_ptr<Buffer>, std::greater<>> buffers_;
};

}  // namespace kiln::spirv
