#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>

namespace kiln::detail {

class DeviceState;

/// The host memory that a device has handed out, aligned to 128 bytes. Thread-safe.
class HostMemory {
 public:
  explicit HostMemory(const DeviceState& device) : device_(device) {}

  /// Null if the plugin pins none. Throws if it fails to.
  std::byte* allocate_pinned(std::uint64_t bytes);
  /// Pinned if the plugin pins any.
  std::byte* allocate(std::uint64_t bytes);
  /// Of either kind. No work uses it any more.
  void free(std::byte* memory) noexcept;

  [[nodiscard]] bool is_pinned(const void* address);

  /// Notes the pointer that owns memory from `allocate` for a `HostBuffer`.
  void note_owner(const std::shared_ptr<void>& owner, std::uint64_t bytes);
  /// Null unless one `HostBuffer` holds the whole range.
  [[nodiscard]] std::shared_ptr<void> owner_of(const void* start, std::uint64_t bytes);

 private:
  struct Owned {
    const void* end;
    std::weak_ptr<void> owner;
  };

  const DeviceState& device_;
  std::mutex mutex_;
  std::map<const void*, const void*, std::greater<>> pinned_;  ///< Each start, and its end.
  std::map<const void*, Owned, std::greater<>> owned_;         ///< By their starts.
};

}  // namespace kiln::detail
