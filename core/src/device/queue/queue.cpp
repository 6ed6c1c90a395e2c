#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "base/handle_internals.hpp"
#include "device/queue/enqueue.hpp"
#include "device/queue/transfer.hpp"

namespace kiln {
namespace {

using detail::HandleInternals;
using detail::QueueState;

/// Readies a buffer that is not empty for a command on `queue`.
kiln_abi_buffer* claim_buffer(QueueState& queue, const RawBuffer& buffer, std::string_view action) {
  claim_memory(queue, HandleInternals::memory(buffer), action);
  return HandleInternals::memory(buffer)->handle();
}

bool repeats_every(std::span<const std::byte> pattern, std::size_t width) {
  return pattern.size() % width == 0 &&
         std::equal(pattern.begin() + width, pattern.end(), pattern.begin());
}

/// Plugins repeat at most four bytes. A longer pattern is written once, then doubled by copies.
void enqueue_fill(QueueState& queue, kiln_abi_buffer* to, std::uint64_t offset, std::uint64_t bytes,
                  std::span<const std::byte> pattern) {
  const auto fill = [&](std::size_t at, std::uint64_t length, std::uint32_t width) {
    std::uint32_t word = 0;
    std::memcpy(&word, &pattern[at], width);
    enqueue_command(queue, "fill", detail::FillCommand{to, offset + at, length, word, width});
  };
  for (const std::uint32_t width : {1, 2, 4}) {
    if (offset % width == 0 && repeats_every(pattern, width)) return fill(0, bytes, width);
  }
  const std::uint32_t step = (offset | pattern.size()) % 4 == 0 ? 4 : 1;
  for (std::size_t at = 0; at < pattern.size(); at += step) fill(at, step, step);
  for (std::uint64_t done = pattern.size(); done < bytes; done *= 2) {
    enqueue_command(
        queue, "fill",
        detail::CopyCommand{to, offset, to, offset + done, std::min(done, bytes - done)});
  }
}

/// Blocks. Serves any two devices, whatever their backends.
void copy_through_host(const RawBuffer& from, const RawBuffer& to) {
  std::vector<std::byte> chunk(std::min<std::size_t>(from.size_bytes(), 32 << 20));
  for (std::size_t done = 0; done < from.size_bytes(); done += chunk.size()) {
    const std::span part(chunk.data(), std::min(chunk.size(), from.size_bytes() - done));
    from.read_bytes(done, part);
    to.write_bytes(done, part);
  }
}

void check_copy(const RawBuffer& from, const RawBuffer& to) {
  HandleInternals::check_not_moved(from);
  HandleInternals::check_not_moved(to);
  if (from.size_bytes() > to.size_bytes()) {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("cannot copy {} bytes into a buffer of {}; copy a view of the source",
                            from.size_bytes(), to.size_bytes()));
  }
  detail::check_same_numbers(from, to);
  const auto [low, high] = std::minmax({from.offset_bytes(), to.offset_bytes()});
  if (HandleInternals::memory(from) == HandleInternals::memory(to) &&
      high - low < from.size_bytes()) {
    throw Error(ErrorCode::invalid_argument,
                "cannot copy between views that overlap; copy through another buffer");
  }
}

}  // namespace

void Queue::copy(const RawBuffer& from, const RawBuffer& to) const {
  QueueState& queue = *HandleInternals::state(*this);
  check_copy(from, to);
  if (from.empty()) return;
  if (&HandleInternals::memory(from)->device() != &HandleInternals::memory(to)->device()) {
    queue.refuse_if_recording("copy between devices");
    queue.finish();
    return copy_through_host(from, to);
  }
  enqueue_command(queue, "copy",
                  detail::CopyCommand{claim_buffer(queue, from, "copy a buffer"),
                                      from.offset_bytes(), claim_buffer(queue, to, "copy a buffer"),
                                      to.offset_bytes(), from.size_bytes()});
}

void Queue::fill_bytes(const RawBuffer& to, std::span<const std::byte> pattern) const {
  QueueState& queue = *HandleInternals::state(*this);
  HandleInternals::check_not_moved(to);
  if (pattern.empty() || to.size_bytes() % pattern.size() != 0) {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("cannot fill {} bytes with whole copies of a {}-byte pattern",
                            to.size_bytes(), pattern.size()));
  }
  if (to.empty()) return;
  enqueue_fill(queue, claim_buffer(queue, to, "fill a buffer"), to.offset_bytes(), to.size_bytes(),
               pattern);
}

void Queue::write_bytes_async(const RawBuffer& to, std::span<const std::byte> from) const {
  QueueState& queue = *HandleInternals::state(*this);
  if (to.view_bytes(0, from.size()).empty()) return;
  const kiln_abi_place target{.buffer = claim_buffer(queue, to, "write a buffer"),
                              .offset = to.offset_bytes()};
  const kiln_abi_place source{.host = const_cast<std::byte*>(from.data())};
  enqueue_transfer(queue, "write", backend::run_of(source, target, from.size()));
}

void Queue::read_bytes_async(const RawBuffer& from, std::span<std::byte> to) const {
  QueueState& queue = *HandleInternals::state(*this);
  if (from.view_bytes(0, to.size()).empty()) return;
  const kiln_abi_place source{.buffer = claim_buffer(queue, from, "read a buffer"),
                              .offset = from.offset_bytes()};
  enqueue_transfer(queue, "read", backend::run_of(source, {.host = to.data()}, to.size()));
}

void Queue::replay(const Recording& recording, std::uint64_t times) const {
  QueueState& queue = *HandleInternals::state(*this);
  detail::RecordingState& recorded = *HandleInternals::state(recording);
  if (&recorded.device() != &queue.device()) {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("cannot replay a recording of {} on a queue of another device ({})",
                            recorded.device().info().selector, queue.device().info().selector));
  }
  if (static_cast<std::int64_t>(times) < 0) {
    throw Error(ErrorCode::invalid_argument, fmt::format("cannot replay a recording {} times",
                                                         static_cast<std::int64_t>(times)));
  }
  if (detail::RecordingState* outer = queue.recording()) return outer->add(recorded, times);
  recorded.replay(queue, times);
}

Event Queue::mark() const {
  QueueState& queue = *HandleInternals::state(*this);
  return HandleInternals::make<Event>(queue.device().share<detail::EventState>(queue.mark()));
}

Event Queue::mark_in_batch() const {
  QueueState& queue = *HandleInternals::state(*this);
  return HandleInternals::make<Event>(
      queue.device().share<detail::EventState>(queue.mark(QueueState::Marking::in_batch)));
}

void Queue::wait(const Event& event) const {
  QueueState& queue = *HandleInternals::state(*this);
  const detail::EventState& awaited = *HandleInternals::state(event);
  queue.refuse_if_recording("wait for an event");
  if (&awaited.device() != &queue.device()) return awaited.wait();
  queue.wait(awaited);
  if (awaited.covered()) queue.cover(*awaited.covered());
}

void Queue::flush() const { HandleInternals::state(*this)->flush(); }

void Queue::finish() const { HandleInternals::state(*this)->finish(); }

Device Queue::device() const {
  return HandleInternals::make<Device>(HandleInternals::state(*this)->device().shared_from_this());
}

std::uint64_t Queue::native_handle() const {
  return HandleInternals::state(*this)->native_handle();
}

}  // namespace kiln
