#pragma once

#include <kiln/export.h>

#include <kiln/device.hpp>

// Brief use of another library's memory and queues. Dropping what `Device::wrap_buffer` and
// `Device::wrap_queue` give waits for the device; nothing here blocks. The handles are as for those
// two, and a backend that lacks them throws `ErrorCode::unsupported`.
namespace kiln {

/// As `Device::wrap_buffer`, but dropping it does not wait: the caller keeps the buffer, and the
/// memory, until an event shows that the work on it has ended.
KILN_API RawBuffer borrow_buffer(const Device& device, std::uint64_t handle, std::size_t bytes,
                                 const Type& type = {});

/// An event that ends with the work given so far to another library's queue.
KILN_API Event mark_native_queue(const Device& device, std::uint64_t queue);

/// Holds the later work of another library's queue, on the event's device, back until `event` has
/// ended.
KILN_API void hold_native_queue(std::uint64_t queue, const Event& event);

}  // namespace kiln
