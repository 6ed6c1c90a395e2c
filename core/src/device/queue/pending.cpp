#include <algorithm>
#include <kiln/pending.hpp>

#include "base/handle_internals.hpp"
#include "device/memory/image.hpp"
#include "device/memory/memory.hpp"

namespace kiln {
namespace {

using detail::HandleInternals;

std::vector<Event> mark_busy(const std::vector<std::shared_ptr<detail::QueueState>>& queues) {
  std::vector<Event> events;
  for (const std::shared_ptr<detail::QueueState>& queue : queues) {
    if (queue->is_idle()) continue;
    events.push_back(
        HandleInternals::make<Event>(queue->device().share<detail::EventState>(queue->mark())));
  }
  return events;
}

std::vector<Event> pending_on(detail::Memory& memory) {
  auto queues = memory.possible_users();
  auto transfers = memory.device().default_queue().shared_from_this();
  if (std::ranges::count(queues, transfers) == 0) queues.push_back(std::move(transfers));
  return mark_busy(queues);
}

}  // namespace

std::vector<Event> pending(const Queue& queue) {
  return mark_busy({HandleInternals::state(queue)});
}

std::vector<Event> pending(const Device& device) {
  return mark_busy(HandleInternals::state(device)->queues());
}

std::vector<Event> pending(const RawBuffer& buffer) {
  return buffer.empty() ? std::vector<Event>() : pending_on(*HandleInternals::memory(buffer));
}

std::vector<Event> pending(const Image& image) {
  return pending_on(*HandleInternals::state(image)->memory);
}

}  // namespace kiln
