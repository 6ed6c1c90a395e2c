#pragma once

#include <atomic>
#include <mutex>

#include "device/memory/block.hpp"
#include "device/queue/queue_state.hpp"

namespace kiln::detail {

/// What a buffer and its views share: a block, and the queues that have used it. Thread-safe.
struct Memory {
 public:
  enum class Owner { pool, foreign };

  /// An empty buffer's block has no handle.
  Memory(std::shared_ptr<DeviceState> device, Block block, std::uint64_t bytes, Owner owner);
  Memory(const Memory&) = delete;
  Memory& operator=(const Memory&) = delete;
  ~Memory();

  [[nodiscard]] DeviceState& device() const { return *device_; }
  [[nodiscard]] kiln_abi_buffer* handle() const { return block_.handle; }
  [[nodiscard]] std::uint64_t bytes() const { return bytes_; }

  /// Call before giving `queue` a command on this memory.
  void use_on(QueueState& queue) {
    if (last_user_.load(std::memory_order_acquire) != queue.id()) add_user(queue);
  }
  /// Waits for every queue that has used this memory, but `except`.
  void finish_users(const QueueState& except);
  /// Readies the memory for code whose work Kiln cannot see.
  void share_with_other_code();

 private:
  void add_user(QueueState& queue);

  std::shared_ptr<DeviceState> device_;
  Block block_;
  std::uint64_t bytes_;
  Owner owner_;

  std::atomic<std::uint64_t> last_user_ = 0;
  std::mutex mutex_;
  std::vector<std::weak_ptr<QueueState>> users_;
  bool shared_ = false;
};

}  // namespace kiln::detail
