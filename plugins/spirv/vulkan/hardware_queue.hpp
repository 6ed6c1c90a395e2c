#pragma once

#include <atomic>
#include <chrono>
#include <mutex>

#include "api.hpp"

namespace kiln::spirv {

/// The first `VkQueue` of a family, which all of Kiln's queues share. Thread-safe.
class HardwareQueue {
 public:
  using Clock = std::chrono::steady_clock;

  HardwareQueue(const Api& api, std::uint32_t family);

  [[nodiscard]] VkQueue handle() const { return handle_; }
  [[nodiscard]] std::uint32_t family() const { return family_; }

  void submit(const VkSubmitInfo& info);
  /// Blocks until the memory is bound.
  void bind_sparse(const VkBindSparseInfo& info);
  /// Throws if the device is lost; looks once in `workaround::alive_check_interval`.
  void check_alive();

 private:
  const Api& api_;
  std::uint32_t family_;
  VkQueue handle_ = VK_NULL_HANDLE;
  std::mutex mutex_;
  std::atomic<Clock::time_point> last_check_{};
};

}  // namespace kiln::spirv
