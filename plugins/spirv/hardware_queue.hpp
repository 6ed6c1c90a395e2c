#pragma once

#include <mutex>

#include "api.hpp"

namespace kiln::spirv {

/// The first `VkQueue` of a family, which all of Kiln's queues share. Thread-safe.
class HardwareQueue {
 public:
  HardwareQueue(const Api& api, std::uint32_t family);
  HardwareQueue(const HardwareQueue&) = delete;
  HardwareQueue& operator=(const HardwareQueue&) = delete;
  ~HardwareQueue();

  [[nodiscard]] VkQueue handle() const { return handle_; }
  [[nodiscard]] std::uint32_t family() const { return family_; }

  void submit(const VkSubmitInfo& info);
  /// Blocks until the memory is bound.
  void bind_sparse(const VkBindSparseInfo& info);
  /// Throws if the device is lost, which a wait for a timeline semaphore may never notice.
  void check_alive();

 private:
  const Api& api_;
  std::uint32_t family_;
  VkQueue handle_ = VK_NULL_HANDLE;
  std::mutex mutex_;
  Owned<VkFence> probe_;  ///< Behind an empty submission; null if none is pending.
};

}  // namespace kiln::spirv
