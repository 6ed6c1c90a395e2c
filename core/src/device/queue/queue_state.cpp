#include "device/queue/queue_state.hpp"

#include <fmt/format.h>

#include "device/checks/queue_checks.hpp"
#include "device/queue/queue_trace.hpp"
#include "device/recording/recording.hpp"

namespace kiln::detail {
namespace {

std::atomic<std::uint64_t> next_queue_id = 1;

}  // namespace

QueueState::QueueState(DeviceState& device, kiln_abi_queue* handle, std::string name)
    : device_(device), handle_(handle), name_(std::move(name)), id_(next_queue_id++) {}

QueueState::QueueState(RecordingState& recording) : QueueState(recording.device(), nullptr, {}) {
  recording_ = &recording;
}

QueueState::~QueueState() {
  // While the queue was closing, another thread may have marked it to reuse a pooled block.
  if (finished() != submitted()) drain();
  trace_.reset();
  device_.release(device_.table().queue_destroy, handle_);
}

void QueueState::fail_recording_over() {
  throw Error(ErrorCode::invalid_argument,
              "this queue belonged to a call of Device::record that has returned; replay the "
              "recording on an ordinary queue");
}

void QueueState::refuse_if_recording(std::string_view action) const {
  if (recording() == nullptr) return;
  throw Error(
      ErrorCode::invalid_argument,
      fmt::format(
          "a recording cannot {}: it holds only launches, copies, fills and "
          "transfers of pinned memory; do this on an ordinary queue, before or after the replay",
          action));
}

void QueueState::yield_to_exit() {
  mutex_.unlock();
  const DriverCall held_back;
  mutex_.lock();
}

std::unique_ptr<EventState> QueueState::mark_locked() {
  kiln_abi_event* event = nullptr;
  if (!device_.plugin().call_optional(&kiln_abi_plugin::queue_mark, handle_, &event)) {
    finish_locked(device_.table().queue_finish);
  }
  flushed_ = submitted();
  return std::make_unique<EventState>(device_, event);
}

std::unique_ptr<EventState> QueueState::mark(Marking marking) {
  refuse_if_recording("hold an event");
  const DriverCall call = device_.plugin().enter();
  const std::scoped_lock lock(mutex_);
  ++submitted_;
  if (checks_) checks_->fetch();
  kiln_abi_event* handle = nullptr;
  const bool in_batch =
      marking == Marking::in_batch &&
      device_.plugin().call_optional(&kiln_abi_plugin::queue_mark_in_batch, handle_, &handle);
  auto event = in_batch
                   ? std::make_unique<EventState>(device_, handle, weak_from_this(), submitted())
                   : mark_locked();
  event->cover(covered_);
  return event;
}

void QueueState::wait(const EventState& event) {
  if (event.handle() == nullptr) return;
  const DriverCall call = device_.plugin().enter();
  event.flush();
  const std::scoped_lock lock(mutex_);
  ++submitted_;
  device_.plugin().check(device_.table().queue_wait(handle_, event.handle()));
}

kiln_abi_status QueueState::launch_checked(const std::shared_ptr<const KernelChecks>& checks,
                                           const kiln_abi_launch& launch) {
  if (!checks_) checks_ = std::make_unique<QueueChecks>(device_, handle_, id_);
  if (!checks_->has_room(*checks, launch)) {
    const std::uint64_t finished_before = finished();
    drain_locked();
    finished_ = finished_before;  // This command is among those `submitted`, and is still to run.
  }
  covered_[id_] = checks_->launch(checks, launch);
  return KILN_ABI_OK;
}

void QueueState::cover(const Horizon& launches) {
  if (launches.empty()) return;
  const std::scoped_lock lock(mutex_);
  for (const auto& [queue, count] : launches) covered_[queue] = std::max(covered_[queue], count);
}

void QueueState::flush() {
  if (recording() != nullptr) return;
  const DriverCall call = device_.plugin().enter();
  const std::scoped_lock lock(mutex_);
  static_cast<void>(device_.plugin().call_optional(&kiln_abi_plugin::queue_flush, handle_));
  flushed_ = submitted();
}

QueueState::WaitEntry QueueState::settling_entry() const {
  const kiln_abi_plugin& table = device_.table();
  return table.queue_settle != nullptr ? table.queue_settle : table.queue_finish;
}

void QueueState::finish_locked(WaitEntry entry) {
  flushed_ = submitted();  // First, so that asking after an event does not wait for this.
  if (checks_) checks_->fetch();
  const kiln_abi_status status = entry(handle_);
  finished_.store(submitted(), std::memory_order_release);  // Failed work is over too.
  device_.plugin().check(status);
}

void QueueState::wait_by(WaitEntry entry) {
  refuse_if_recording("wait for its work");
  const DriverCall call = device_.plugin().enter();
  const std::scoped_lock lock(mutex_);
  const std::optional<Error> earlier = std::exchange(failure_, std::nullopt);
  device_.findings().report_after(covered_, [&] {
    finish_locked(entry);
    if (earlier) throw Error(*earlier);
  });
}

void QueueState::drain_locked() {
  try {
    finish_locked(settling_entry());
  } catch (const Error& error) {
    if (!failure_) failure_ = error;
    if (error.code() != ErrorCode::execution_failed) return;
  }
  device_.findings().examine(covered_);
}

void QueueState::drain() noexcept {
  const DriverCall call(DriverCall::Urgent{});
  if (!device_.may_release()) return;
  const std::scoped_lock lock(mutex_);
  drain_locked();
}

std::optional<Error> QueueState::take_failure() {
  if (!device_.may_release()) return std::nullopt;
  const std::scoped_lock lock(mutex_);
  return std::exchange(failure_, std::nullopt);
}

void QueueState::keep_failure(const Error& failure) {
  const std::scoped_lock lock(mutex_);
  if (!failure_) failure_ = failure;
}

std::uint64_t QueueState::native_handle() {
  refuse_if_recording("share its queue");
  share_with_other_code();
  const DriverCall call;
  flush();
  const std::scoped_lock lock(mutex_);
  return native_handle_of(device_, KILN_ABI_NATIVE_QUEUE, handle_);
}

std::unique_ptr<EventState> QueueState::begin_traced() {
  const DriverCall call(DriverCall::Urgent{});
  if (!trace_) trace_ = std::make_unique<QueueTrace>(name_, mark_locked());
  return mark_locked();
}

void QueueState::end_traced(const CommandLabel& label, std::unique_ptr<EventState> start) {
  const DriverCall call(DriverCall::Urgent{});
  trace_->add({label.category, std::string(label.name), label.amount_name,
               std::to_string(label.amount), std::move(start), mark_locked()});
}

void QueueState::end_trace() noexcept {
  const DriverCall call(DriverCall::Urgent{});
  if (!device_.may_release()) return;
  const std::scoped_lock lock(mutex_);
  try {
    if (const std::unique_ptr<QueueTrace> trace = std::move(trace_)) trace->complete();
  } catch (const Error& error) {
    if (!failure_) failure_ = error;
  }
}

std::uint64_t native_handle_of(const DeviceState& device, std::uint32_t which, void* object) {
  std::uint64_t handle = 0;
  if (!device.plugin().call_optional(&kiln_abi_plugin::native_handle, which, object, &handle)) {
    throw Error(ErrorCode::unsupported,
                "the " + device.info().backend + " backend has no native handle to give");
  }
  return handle;
}

}  // namespace kiln::detail
