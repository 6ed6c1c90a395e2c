#pragma once

#include <kiln/backend/abi.h>

#include <atomic>
#include <kiln/error.hpp>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "base/trace.hpp"
#include "device/device_state.hpp"
#include "device/queue/event.hpp"

namespace kiln::detail {

class QueueChecks;
class QueueTrace;

/// What the trace shows of a command.
struct CommandLabel {
  std::string_view category;
  std::string_view name;
  std::string_view amount_name;
  std::uint64_t amount;

  static CommandLabel of_launch(std::string_view kernel, const kiln_abi_launch& launch) {
    return {"kernel", kernel, "work-items", launch.global[0] * launch.global[1] * launch.global[2]};
  }
};

/// A queue of a device, or a recording one, which has no handle. It does not keep its device alive.
/// Thread-safe: it is what keeps calls on one plugin queue from overlapping.
class QueueState : public std::enable_shared_from_this<QueueState> {
 public:
  /// Takes over `handle`.
  QueueState(DeviceState& device, kiln_abi_queue* handle, std::string name);
  explicit QueueState(RecordingState& recording);
  QueueState(const QueueState&) = delete;
  QueueState& operator=(const QueueState&) = delete;
  ~QueueState();

  [[nodiscard]] DeviceState& device() const { return device_; }
  /// Never reused, unlike the queue's address.
  [[nodiscard]] std::uint64_t id() const { return id_; }

  /// Where commands go instead of the device; null for an ordinary queue.
  [[nodiscard]] RecordingState* recording() const {
    if (handle_ == nullptr && recording_ == nullptr) [[unlikely]]
      fail_recording_over();
    return recording_;
  }
  void stop_recording() { recording_ = nullptr; }
  /// Throws on a recording queue. `action` completes "a recording cannot ...".
  void refuse_if_recording(std::string_view action) const;

  /// Calls `command(handle)`, which returns a status, under the queue's lock.
  template <class Command>
  void submit(const CommandLabel& label, const Command& command) {
    device_.plugin().check_process();
    const std::scoped_lock lock(mutex_);
    // Exit takes this lock after it sets the flag, so a command needs no `DriverCall`.
    if (drivers_are_closing.load(std::memory_order_relaxed)) [[unlikely]]
      yield_to_exit();
    submitted_.store(submitted() + 1, std::memory_order_relaxed);
    if (!tracing()) [[likely]]
      return device_.plugin().check(command(handle_));
    run_traced(label, command);
  }
  /// For a part of a command of `submit`: gives it a span of its own.
  template <class Command>
  void run_traced(const CommandLabel& label, const Command& command) {
    std::unique_ptr<EventState> start = begin_traced();
    device_.plugin().check(command(handle_));
    end_traced(label, std::move(start));
  }
  /// For a command of `submit`.
  kiln_abi_status launch_checked(const std::shared_ptr<const KernelChecks>& checks,
                                 const kiln_abi_launch& launch);
  /// Makes this queue's waits throw what checks found in launches that it has waited for.
  void cover(const Horizon& launches);

  enum class Marking { flushing, in_batch };
  std::unique_ptr<EventState> mark(Marking marking = Marking::flushing);
  /// `event` belongs to this queue's device.
  void wait(const EventState& event);
  void flush();
  /// Flushes, unless the first `commands` of those `submitted` are known to be flushed.
  void flush_up_to(std::uint64_t commands) {
    if (flushed_ < commands) flush();
  }
  /// Also throws the failure that `drain` kept.
  void finish() { wait_by(device_.table().queue_finish); }
  /// `finish` for a blocking transfer: a plugin may keep back the failures of unrelated work.
  void settle() { wait_by(settling_entry()); }
  /// `settle` for destructors: keeps a failure instead of throwing it.
  void drain() noexcept;
  std::optional<Error> take_failure();
  void keep_failure(const Error& failure);
  void end_trace() noexcept;
  std::uint64_t native_handle();

  /// Commands so far, and how many of them are known to have finished.
  [[nodiscard]] std::uint64_t submitted() const {
    return submitted_.load(std::memory_order_relaxed);
  }
  [[nodiscard]] std::uint64_t finished() const { return finished_.load(std::memory_order_acquire); }
  [[nodiscard]] bool is_idle() const { return !shared_ && finished() == submitted(); }
  /// Inside `submit`: whether all the work before this command is known to have finished.
  [[nodiscard]] bool was_idle() const { return !shared_ && finished() + 1 == submitted(); }
  /// Says that the queue may have work that Kiln cannot see.
  void share_with_other_code() { shared_ = true; }

 private:
  [[noreturn]] static void fail_recording_over();
  [[gnu::cold]] void yield_to_exit();
  std::unique_ptr<EventState> mark_locked();
  using WaitEntry = kiln_abi_status (*)(kiln_abi_queue*);
  [[nodiscard]] WaitEntry settling_entry() const;
  void wait_by(WaitEntry entry);
  void finish_locked(WaitEntry entry);
  void drain_locked();
  std::unique_ptr<EventState> begin_traced();
  void end_traced(const CommandLabel& label, std::unique_ptr<EventState> start);

  DeviceState& device_;
  kiln_abi_queue* handle_;
  RecordingState* recording_ = nullptr;
  std::string name_;
  std::uint64_t id_;

  std::mutex mutex_;
  std::atomic<std::uint64_t> submitted_ = 0;
  std::atomic<std::uint64_t> flushed_ = 0;
  std::atomic<std::uint64_t> finished_ = 0;
  std::atomic<bool> shared_ = false;
  std::optional<Error> failure_;
  std::unique_ptr<QueueChecks> checks_;
  Horizon covered_;
  std::unique_ptr<QueueTrace> trace_;
};

/// The API's own handle of a plugin's object. Throws if the plugin has none.
std::uint64_t native_handle_of(const DeviceState& device, std::uint32_t which, void* object);

}  // namespace kiln::detail
