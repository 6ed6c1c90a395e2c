#include "host_bytes.hpp"
#include "module.hpp"

namespace kiln::python {
namespace {

/// One argument, for one parameter of several launches.
using SharedChange = std::tuple<std::vector<std::size_t>, std::size_t, PreparedArgument>;

void update_recording(const Recording& recording, const std::vector<SharedChange>& shared) {
  std::vector<ArgumentChange> changes;
  for (const auto& [launches, parameter, prepared] : shared) {
    for (const std::size_t launch : launches) {
      changes.push_back({launch, parameter, prepared.argument});
    }
  }
  recording.update(changes);
}

void bind_recordings(py::module_& module) {
  define_handle<Recording>(module);
  module.def("record", [](const Device& device, py::handle commands) {
    const Unlocked unlocked;
    return device.record([&](const Queue& queue) {
      const py::gil_scoped_acquire locked;
      commands(queue);
    });
  });
  module.def("replay", &Queue::replay, without_gil);
  module.def("recording_device", &Recording::device);
  module.def("launch_count", &Recording::launch_count, without_gil);
  module.def("recorded_kernel", &Recording::kernel, without_gil);
  module.def("update_recording", update_recording, without_gil);
  module.def("swap_buffers", &Recording::swap_buffers, without_gil);
}

void bind_events(py::module_& module) {
  define_handle<Event>(module);
  module.def("event_done", &Event::done, without_gil);
  module.def("wait_event", [](const Event& event) {
    const Unlocked unlocked;
    unlocked.await({event});
    event.wait();
  });
  module.def("elapsed", [](const Event& from, const Event& to) {
    const Unlocked unlocked;
    unlocked.await({from, to});
    return elapsed(from, to).count();
  });
}

}  // namespace

void bind_queues(py::module_& module) {
  define_handle<Queue>(module);
  module.def("default_queue", &Device::queue, without_gil);
  module.def("create_queue", &Device::create_queue, without_gil);
  module.def("wrap_queue", &Device::wrap_queue, without_gil);
  module.def("queue_device", &Queue::device);
  module.def("queue_handle", &Queue::native_handle, without_gil);

  module.def("copy_async", &Queue::copy, without_gil);
  module.def("fill_async", &Queue::fill_bytes, without_gil);
  module.def("read_async", &Queue::read_bytes_async, without_gil);
  module.def("write_async", &Queue::write_bytes_async, without_gil);

  module.def(
      "mark",
      [](const Queue& queue, bool flush) { return flush ? queue.mark() : queue.mark_in_batch(); },
      without_gil);
  module.def("queue_wait", &Queue::wait, without_gil);
  module.def("flush", &Queue::flush, without_gil);
  module.def("finish", [](const Queue& queue) { blocking(queue, [&] { queue.finish(); }); });

  bind_events(module);
  bind_recordings(module);
}

}  // namespace kiln::python
