#include "device/queue/staging.hpp"

#include <fmt/format.h>

#include <future>
#include <thread>

#include "base/log.hpp"
#include "device/memory/host_memory.hpp"
#include "device/queue/commands.hpp"
#include "device/queue/queue_state.hpp"

namespace kiln::detail {
namespace {

using PollClock = std::chrono::steady_clock;

/// A smaller transfer has too few parts to repay their threads, against a driver's own staging.
constexpr std::uint64_t least_staged_read = 16 << 20;
constexpr std::uint64_t least_staged_write = 32 << 20;
constexpr std::uint64_t least_part_bytes = 1 << 20;
/// How long a queued transfer waits for earlier work: enough for the end of another transfer.
constexpr std::chrono::microseconds staging_patience{500};

/// Asks until the answer is yes, or until `end`. To wait for an event instead would take the
/// failures of kernels from the calls that are meant to report them.
template <class Question>
bool poll_until(const Question& question,
                PollClock::time_point end = PollClock::time_point::max()) {
  using namespace std::chrono_literals;
  for (const PollClock::time_point start = PollClock::now(); !question();) {
    const PollClock::time_point now = PollClock::now();
    if (now >= end) return false;
    // A sleeping thread wakes as much as a millisecond late.
    now - start < 20ms ? std::this_thread::yield() : std::this_thread::sleep_for(100us);
  }
  return true;
}

/// On a thread of its own, or in `get` if none can be had.
std::future<void> start_host_half(const kiln_abi_transfer& part, std::byte* stage) {
  return std::async(std::launch::async | std::launch::deferred,
                    [=] { backend::copy_host_half(part, stage); });
}

}  // namespace

bool Staging::Stage::is_free() {
  // An event that throws is dropped, so that it fails no later transfer.
  if (auto event = std::move(busy_until); event && !event->done()) busy_until = std::move(event);
  return !busy_until;
}

std::byte* Staging::Stage::take() {
  poll_until([this] { return is_free(); });
  return memory;
}

Staging::~Staging() {
  if (stages_[0].memory != nullptr) device_.host_memory().free(stages_[0].memory);
}

bool Staging::suits_large(const kiln_abi_transfer& transfer) const {
  const kiln_abi_place& side = backend::is_host(transfer.from) ? transfer.from : transfer.to;
  if (setting_ == StagingSetting::off || !backend::is_host(side)) return false;
  device_.plugin().check_process();
  if (device_.host_memory().is_pinned(side.host)) return false;
  if (setting_ == StagingSetting::always) return true;
  const std::uint64_t bytes = backend::bytes_of(transfer);
  std::uint32_t wanted = 0;
  if (device_.plugin().call_optional(&kiln_abi_plugin::host_wants_staging, device_.handle(),
                                     side.host, bytes, &wanted)) {
    return wanted != 0;
  }
  return device_.info().type == DeviceType::discrete_gpu &&
         bytes >= (backend::is_host(transfer.from) ? least_staged_write : least_staged_read);
}

bool Staging::pin() {
  if (stages_[0].memory != nullptr) return true;
  constexpr std::uint64_t bytes = stage_count * stage_bytes;
  HostMemory& host = device_.host_memory();
  std::byte* memory = nullptr;
  try {
    memory =
        setting_ == StagingSetting::always ? host.allocate(bytes) : host.allocate_pinned(bytes);
  } catch (const Error& error) {
    log(LogLevel::info,
        fmt::format("a transfer on {} is not staged: {}", device_.info().selector, error.what()));
  }
  if (memory == nullptr) return false;
  for (std::size_t at = 0; at < stage_count; ++at) stages_[at].memory = memory + at * stage_bytes;
  return true;
}

std::unique_ptr<EventState> Staging::mark(kiln_abi_queue* queue) const {
  const auto entry = device_.table().queue_mark;
  kiln_abi_event* event = nullptr;
  if (entry == nullptr || entry(queue, &event) != KILN_ABI_OK) return nullptr;
  return std::make_unique<EventState>(device_, event);
}

void Staging::settle(kiln_abi_queue* queue) const {
  const kiln_abi_plugin& table = device_.table();
  device_.plugin().check(table.queue_settle != nullptr ? table.queue_settle(queue)
                                                       : table.queue_finish(queue));
}

void Staging::move(const QueueState& queue, kiln_abi_queue* handle,
                   const kiln_abi_transfer& transfer) {
  const DriverCall call(DriverCall::Urgent{});
  const auto as_it_is = [&](const kiln_abi_transfer& part) {
    device_.plugin().check(issue(device_.table(), handle, TransferCommand{part}));
  };
  const bool blocks = BlockingTransfers::active();
  Stage earlier_work;
  if (!queue.was_idle()) {
    earlier_work.busy_until = mark(handle);
    if (!earlier_work.busy_until && !blocks) return as_it_is(transfer);
    if (!earlier_work.busy_until) settle(handle);
    if (blocks) earlier_work.take();
  }
  std::unique_lock lock(mutex_, std::defer_lock);
  const auto may_begin = [&] {
    if (!earlier_work.is_free() || !lock.try_lock()) return false;
    if (!blocks && !std::ranges::all_of(stages_, &Stage::is_free)) lock.unlock();
    return lock.owns_lock();
  };

  const std::uint64_t share = (backend::bytes_of(transfer) + stage_count - 1) / stage_count;
  const std::uint64_t part_bytes = (share + least_part_bytes - 1) & ~(least_part_bytes - 1);
  const backend::Parts parts(transfer, std::min(part_bytes, stage_bytes));
  std::uint64_t first = 0;
  for (const auto end = PollClock::now() + staging_patience; !poll_until(may_begin, end);) {
    as_it_is(parts[first]);
    if (++first == parts.count()) return;
  }
  if (!pin()) {
    lock.unlock();
    if (first == 0) return as_it_is(transfer);
    while (first < parts.count()) as_it_is(parts[first++]);
    return;
  }
  if (logs(LogLevel::debug)) {
    log(LogLevel::debug,
        fmt::format("staging {} of {} parts of a transfer on {}", parts.count() - first,
                    parts.count(), device_.info().selector));
  }
  backend::is_host(transfer.from) ? stage_in(handle, parts, first)
                                  : stage_out(handle, parts, first);
}

void Staging::issue_device_half(kiln_abi_queue* queue, const kiln_abi_transfer& part,
                                Stage& stage) {
  const kiln_abi_status status =
      issue(device_.table(), queue, TransferCommand{backend::device_half(part, stage.memory)});
  // Even after a failure: some of its rows may be on their way.
  stage.busy_until = mark(queue);
  if (!stage.busy_until) settle(queue);
  device_.plugin().check(status);
}

void Staging::stage_in(kiln_abi_queue* queue, const backend::Parts& parts, std::uint64_t first) {
  constexpr std::uint64_t lead = stage_count - 2;
  std::array<std::future<void>, stage_count> filling;
  for (std::uint64_t part = first, started = first; part < parts.count(); ++part) {
    for (; started < std::min(parts.count(), part + lead); ++started) {
      filling[started % stage_count] =
          start_host_half(parts[started], stages_[started % stage_count].take());
    }
    filling[part % stage_count].get();
    issue_device_half(queue, parts[part], stages_[part % stage_count]);
  }
}

void Staging::stage_out(kiln_abi_queue* queue, const backend::Parts& parts, std::uint64_t first) {
  constexpr std::uint64_t lead = 2;
  std::array<std::future<void>, stage_count> emptying;
  const auto finish_emptying = [](std::future<void>& copy) {
    if (copy.valid()) copy.get();
  };
  for (std::uint64_t part = first, asked = first; part < parts.count(); ++part) {
    for (; asked < std::min(parts.count(), part + lead); ++asked) {
      Stage& stage = stages_[asked % stage_count];
      finish_emptying(emptying[asked % stage_count]);
      stage.take();
      issue_device_half(queue, parts[asked], stage);
    }
    emptying[part % stage_count] = start_host_half(parts[part], stages_[part % stage_count].take());
  }
  for (std::future<void>& copy : emptying) finish_emptying(copy);
}

}  // namespace kiln::detail
