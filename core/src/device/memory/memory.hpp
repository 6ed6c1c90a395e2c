#pragma once

#include <atomic>
#include <mutex>

#include "device/memory/block.hpp"
#include "device/queue/queue_state.hpp"
#include "device/queue/recording_scope.hpp"

namespace kiln::detail {

/// What a buffer and its views share, or an image has: a block, and the queues that have used it.
/// Thread-safe.
struct Memory {
 public:
  /// A program's variable is kept alive by the `device` pointer that comes with it. A lender's
  /// memory is foreign, and its work is known to have ended when it is dropped.
  enum class Owner { pool, foreign, lender, program };

  /// An empty buffer's block has no handle.
  Memory(std::shared_ptr<DeviceState> device, Block block, std::uint64_t bytes, Owner owner);
  Memory(const Memory&) = delete;
  Memory& operator=(const Memory&) = delete;
  ~Memory();

  [[nodiscard]] DeviceState& device() const { return *device_; }
  [[nodiscard]] bool is_variable() const { return owner_ == Owner::program; }
  [[nodiscard]] kiln_abi_buffer* handle() const { return block_.handle; }
  [[nodiscard]] kiln_abi_image* image() const { return block_.image; }
  [[nodiscard]] std::uint64_t bytes() const { return bytes_; }

  /// Call before giving `queue` a command on this memory. Inside `Device::record`, throws unless
  /// the command only prepares a buffer that was made there and that the recording has yet to use.
  void use_on(QueueState& queue) {
    if (const std::uint64_t scope = RecordingScope::current(); scope != 0 && scope != fresh_in_)
        [[unlikely]]
      fail_unrecorded();
    if (last_user_.load(std::memory_order_acquire) != queue.id()) add_user(queue);
  }
  void note_recorded() { fresh_in_ = 0; }
  /// The queues that may have work on this memory.
  std::vector<std::shared_ptr<QueueState>> possible_users();
  /// Waits for every queue that has used this memory, but `except`.
  void finish_users(const QueueState& except);
  /// The same for destructors, and for every queue.
  void drain_users() noexcept;
  /// Readies the memory for code whose work Kiln cannot see.
  void share_with_other_code();

 private:
  [[noreturn]] static void fail_unrecorded();
  void add_user(QueueState& queue);
  /// Other code's work is not seen, nor is a kernel's use of its program's variables. Needs the
  /// lock.
  [[nodiscard]] bool has_unseen_users() const { return shared_ || owner_ != Owner::pool; }

  std::shared_ptr<DeviceState> device_;
  Block block_;
  std::uint64_t bytes_;
  Owner owner_;

  std::atomic<std::uint64_t> fresh_in_ = owner_ == Owner::pool ? RecordingScope::current() : 0;
  std::atomic<std::uint64_t> last_user_ = 0;
  std::mutex mutex_;
  std::vector<std::weak_ptr<QueueState>> users_;
  bool shared_ = false;
};

}  // namespace kiln::detail
