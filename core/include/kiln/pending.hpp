#pragma once

#include <kiln/export.h>

#include <kiln/device.hpp>
#include <vector>

// Events for the work that a blocking call would now wait for; none if that is known to be over. A
// caller that must stay responsive asks them whether they are `done` before it makes the call.
// These flush the queues that have such work.
namespace kiln {

/// For `finish`.
KILN_API std::vector<Event> pending(const Queue& queue);
KILN_API std::vector<Event> pending(const Device& device);
/// For a read, write, fill or copy, which also follows the work on the default queue.
KILN_API std::vector<Event> pending(const RawBuffer& buffer);
KILN_API std::vector<Event> pending(const Image& image);

}  // namespace kiln
