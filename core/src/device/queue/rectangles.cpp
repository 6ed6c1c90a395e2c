// Rectangles between buffers and the host.
#include <fmt/format.h>

#include "base/handle_internals.hpp"
#include "device/queue/enqueue.hpp"
#include "device/queue/transfer.hpp"

namespace kiln {
namespace {

using detail::HandleInternals;
using detail::QueueState;

detail::LinearBox box_in(const RawBuffer& buffer, const Size3& size) {
  const Type& type = buffer.type();
  return {size, type.known() ? type.size : 1, type.known() ? "elements" : "bytes"};
}

}  // namespace

void Queue::copy_rectangle(const RawBuffer& from, const Placement& from_place, const RawBuffer& to,
                           const Placement& to_place, const Extent3& size) const {
  QueueState& queue = *HandleInternals::state(*this);
  if (detail::is_empty(size)) return;
  const detail::LinearBox box = box_in(from, size);
  const kiln_abi_place source = box.in_buffer(from, from_place);
  const kiln_abi_place target = box_in(to, size).in_buffer(to, to_place);
  detail::check_same_numbers(from, to);
  if (const std::uint64_t other = box_in(to, size).item_bytes; other != box.item_bytes) {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("cannot copy a rectangle of {}-byte elements into a buffer of {}-byte "
                            "ones; give the two one type with as<T>()",
                            box.item_bytes, other));
  }
  if (from.device() != to.device()) {
    queue.refuse_if_recording("copy between devices");
    queue.finish();
    std::vector<std::byte> host(size[0] * size[1] * size[2] * box.item_bytes);
    from.read_rectangle_bytes(from_place, host, {}, size);
    return to.write_rectangle_bytes(to_place, host, {}, size);
  }
  claim_memory(queue, HandleInternals::memory(from), "copy a buffer");
  claim_memory(queue, HandleInternals::memory(to), "copy a buffer");
  enqueue_transfer(queue, "copy rectangle", source, target, size, box.item_bytes);
}

void Queue::write_rectangle_bytes_async(const RawBuffer& to, const Placement& place,
                                        std::span<const std::byte> from, const Placement& host,
                                        const Extent3& size) const {
  QueueState& queue = *HandleInternals::state(*this);
  if (detail::is_empty(size)) return;
  const detail::LinearBox box = box_in(to, size);
  const kiln_abi_place target = box.in_buffer(to, place);
  claim_memory(queue, HandleInternals::memory(to), "write a buffer");
  enqueue_transfer(queue, "write rectangle", box.on_host(from, host), target, size, box.item_bytes);
}

void Queue::read_rectangle_bytes_async(const RawBuffer& from, const Placement& place,
                                       std::span<std::byte> to, const Placement& host,
                                       const Extent3& size) const {
  QueueState& queue = *HandleInternals::state(*this);
  if (detail::is_empty(size)) return;
  const detail::LinearBox box = box_in(from, size);
  const kiln_abi_place source = box.in_buffer(from, place);
  claim_memory(queue, HandleInternals::memory(from), "read a buffer");
  enqueue_transfer(queue, "read rectangle", source, box.on_host(to, host), size, box.item_bytes);
}

}  // namespace kiln
