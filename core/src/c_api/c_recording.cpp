#include "c_api/convert.hpp"

using namespace kiln::c_api;

kiln_status kiln_recording_create(const kiln_device* device, kiln_commands commands, void* user,
                                  kiln_recording** recording) {
  return giving(recording, [&] {
    return make<kiln_recording>(KILN_REQUIRED(device)->device.record([&](const kiln::Queue& queue) {
      const Owned<kiln_queue> lent(make<kiln_queue>(queue));
      call_back("commands", KILN_REQUIRED(commands), user, lent.get());
    }));
  });
}

kiln_status kiln_queue_replay(const kiln_queue* queue, const kiln_recording* recording,
                              uint64_t times) {
  return guarded(
      [&] { KILN_REQUIRED(queue)->queue.replay(KILN_REQUIRED(recording)->recording, times); });
}

kiln_status kiln_recording_device(const kiln_recording* recording, kiln_device** device) {
  return giving(device,
                [&] { return make<kiln_device>(KILN_REQUIRED(recording)->recording.device()); });
}

kiln_status kiln_recording_launch_count(const kiln_recording* recording, size_t* count) {
  return giving(count, [&] { return KILN_REQUIRED(recording)->recording.launch_count(); });
}

kiln_status kiln_recording_kernel(const kiln_recording* recording, size_t launch,
                                  kiln_kernel** kernel) {
  return giving(kernel, [&] {
    return make<kiln_kernel>(KILN_REQUIRED(recording)->recording.kernel(launch));
  });
}

kiln_status kiln_recording_launches_of(const kiln_recording* recording, const kiln_kernel* kernel,
                                       kiln_launches** launches) {
  return handing_over(launches, [&](Arena& arena) {
    const std::vector<size_t>& all =
        *arena.keep(KILN_REQUIRED(recording)->recording.launches_of(KILN_REQUIRED(kernel)->kernel));
    return kiln_launches{all.data(), all.size()};
  });
}

kiln_status kiln_recording_set(const kiln_recording* recording, size_t launch, size_t parameter,
                               kiln_argument argument) {
  return guarded([&] {
    KILN_REQUIRED(recording)->recording.set(launch, parameter,
                                            argument_from_c(argument, parameter));
  });
}

kiln_status kiln_recording_set_by_name(const kiln_recording* recording, size_t launch,
                                       const char* parameter, kiln_argument argument) {
  return guarded([&] {
    KILN_REQUIRED(recording)->recording.set(launch, KILN_REQUIRED(parameter),
                                            argument_from_c(argument, unnumbered));
  });
}

kiln_status kiln_recording_set_for_kernel(const kiln_recording* recording,
                                          const kiln_kernel* kernel, size_t parameter,
                                          kiln_argument argument) {
  return guarded([&] {
    KILN_REQUIRED(recording)->recording.set(KILN_REQUIRED(kernel)->kernel, parameter,
                                            argument_from_c(argument, parameter));
  });
}

kiln_status kiln_recording_set_for_kernel_by_name(const kiln_recording* recording,
                                                  const kiln_kernel* kernel, const char* parameter,
                                                  kiln_argument argument) {
  return guarded([&] {
    KILN_REQUIRED(recording)->recording.set(KILN_REQUIRED(kernel)->kernel, KILN_REQUIRED(parameter),
                                            argument_from_c(argument, unnumbered));
  });
}

kiln_status kiln_recording_set_all(const kiln_recording* recording, const char* parameter,
                                   kiln_argument argument) {
  return guarded([&] {
    KILN_REQUIRED(recording)->recording.set(KILN_REQUIRED(parameter),
                                            argument_from_c(argument, unnumbered));
  });
}

kiln_status kiln_recording_update(const kiln_recording* recording,
                                  const kiln_argument_change* changes, size_t count) {
  return guarded([&] {
    const kiln::Recording& changed = KILN_REQUIRED(recording)->recording;
    std::vector<kiln::ArgumentChange> all;
    for (const auto& [launch, parameter, argument] : KILN_ARRAY(changes, count)) {
      all.push_back({launch, parameter, argument_from_c(argument, parameter)});
    }
    changed.update(all);
  });
}

kiln_status kiln_recording_swap_buffers(const kiln_recording* recording, const kiln_buffer* a,
                                        const kiln_buffer* b) {
  return guarded([&] {
    KILN_REQUIRED(recording)->recording.swap_buffers(KILN_REQUIRED(a)->buffer,
                                                     KILN_REQUIRED(b)->buffer);
  });
}

void kiln_recording_release(kiln_recording* recording) { release(recording); }
