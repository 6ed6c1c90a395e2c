#include "c_api/convert.hpp"

using namespace kiln::c_api;

kiln_status kiln_queue_get_default(const kiln_device* device, kiln_queue** queue) {
  return giving(queue, [&] { return make<kiln_queue>(KILN_REQUIRED(device)->device.queue()); });
}

kiln_status kiln_queue_create(const kiln_device* device, kiln_queue** queue) {
  return giving(queue,
                [&] { return make<kiln_queue>(KILN_REQUIRED(device)->device.create_queue()); });
}

kiln_status kiln_queue_wrap(const kiln_device* device, uint64_t handle, kiln_queue** queue) {
  return giving(queue,
                [&] { return make<kiln_queue>(KILN_REQUIRED(device)->device.wrap_queue(handle)); });
}

kiln_status kiln_queue_device(const kiln_queue* queue, kiln_device** device) {
  return giving(device, [&] { return make<kiln_device>(KILN_REQUIRED(queue)->queue.device()); });
}

kiln_status kiln_queue_native_handle(const kiln_queue* queue, uint64_t* handle) {
  return giving(handle, [&] { return KILN_REQUIRED(queue)->queue.native_handle(); });
}

kiln_status kiln_queue_flush(const kiln_queue* queue) {
  return guarded([&] { KILN_REQUIRED(queue)->queue.flush(); });
}

kiln_status kiln_queue_finish(const kiln_queue* queue) {
  return guarded([&] { KILN_REQUIRED(queue)->queue.finish(); });
}

kiln_status kiln_queue_mark(const kiln_queue* queue, kiln_event** event) {
  return giving(event, [&] { return make<kiln_event>(KILN_REQUIRED(queue)->queue.mark()); });
}

kiln_status kiln_queue_mark_in_batch(const kiln_queue* queue, kiln_event** event) {
  return giving(event,
                [&] { return make<kiln_event>(KILN_REQUIRED(queue)->queue.mark_in_batch()); });
}

kiln_status kiln_queue_wait(const kiln_queue* queue, const kiln_event* event) {
  return guarded([&] { KILN_REQUIRED(queue)->queue.wait(KILN_REQUIRED(event)->event); });
}

kiln_status kiln_queue_time(const kiln_queue* queue, kiln_commands commands, void* user,
                            double* seconds) {
  return giving(seconds, [&] {
    const kiln::Queue& timed = KILN_REQUIRED(queue)->queue;
    KILN_REQUIRED(commands);
    return timed.time([&] { call_back("commands", commands, user, queue); }).count();
  });
}

void kiln_queue_release(kiln_queue* queue) { release(queue); }
