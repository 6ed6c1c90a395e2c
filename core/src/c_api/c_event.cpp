#include <kiln/borrow.hpp>
#include <kiln/pending.hpp>

#include "c_api/convert.hpp"

using namespace kiln::c_api;

namespace {

kiln_events events_to_c(Arena& arena, const std::vector<kiln::Event>& events) {
  const auto event_to_c = [&](const kiln::Event& event) {
    return arena.keep(Owned<kiln_event>(make<kiln_event>(event)))->get();
  };
  return {arena.array(events, event_to_c), events.size()};
}

}  // namespace

kiln_status kiln_event_wait(const kiln_event* event) {
  return guarded([&] { KILN_REQUIRED(event)->event.wait(); });
}

kiln_status kiln_event_done(const kiln_event* event, int* done) {
  return giving(done, [&] { return KILN_REQUIRED(event)->event.done(); });
}

kiln_status kiln_event_elapsed(const kiln_event* from, const kiln_event* to, double* seconds) {
  return giving(seconds, [&] {
    return kiln::elapsed(KILN_REQUIRED(from)->event, KILN_REQUIRED(to)->event).count();
  });
}

void kiln_event_release(kiln_event* event) { release(event); }

kiln_status kiln_native_queue_mark(const kiln_device* device, uint64_t queue, kiln_event** event) {
  return giving(event, [&] {
    return make<kiln_event>(kiln::mark_native_queue(KILN_REQUIRED(device)->device, queue));
  });
}

kiln_status kiln_native_queue_hold(uint64_t queue, const kiln_event* event) {
  return guarded([&] { kiln::hold_native_queue(queue, KILN_REQUIRED(event)->event); });
}

kiln_status kiln_queue_pending(const kiln_queue* queue, kiln_events** events) {
  return handing_over(events, [&](Arena& arena) {
    return events_to_c(arena, kiln::pending(KILN_REQUIRED(queue)->queue));
  });
}

kiln_status kiln_device_pending(const kiln_device* device, kiln_events** events) {
  return handing_over(events, [&](Arena& arena) {
    return events_to_c(arena, kiln::pending(KILN_REQUIRED(device)->device));
  });
}

kiln_status kiln_buffer_pending(const kiln_buffer* buffer, kiln_events** events) {
  return handing_over(events, [&](Arena& arena) {
    return events_to_c(arena, kiln::pending(KILN_REQUIRED(buffer)->buffer));
  });
}

kiln_status kiln_image_pending(const kiln_image* image, kiln_events** events) {
  return handing_over(events, [&](Arena& arena) {
    return events_to_c(arena, kiln::pending(KILN_REQUIRED(image)->image));
  });
}
