/* Commands that are checked once and run many times. kiln/recording.hpp has the rules. */
#ifndef KILN_C_RECORDING_H
#define KILN_C_RECORDING_H

#include <kiln/c/queue.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct kiln_launches {
  const size_t* items;
  size_t count;
} kiln_launches;

typedef struct kiln_argument_change {
  size_t launch;
  size_t parameter;
  kiln_argument argument;
} kiln_argument_change;

/* Captures what `commands` gives its queue, without running it. See `kiln::Device::record`. */
KILN_API kiln_status kiln_recording_create(const kiln_device* device, kiln_commands commands,
                                           void* user, kiln_recording** recording);
KILN_API kiln_status kiln_queue_replay(const kiln_queue* queue, const kiln_recording* recording,
                                       uint64_t times);
KILN_API kiln_status kiln_recording_device(const kiln_recording* recording, kiln_device** device);
/* Launches count from 0 in the order given. */
KILN_API kiln_status kiln_recording_launch_count(const kiln_recording* recording, size_t* count);
KILN_API kiln_status kiln_recording_kernel(const kiln_recording* recording, size_t launch,
                                           kiln_kernel** kernel);
KILN_API kiln_status kiln_recording_launches_of(const kiln_recording* recording,
                                                const kiln_kernel* kernel,
                                                kiln_launches** launches);

/* The rest change arguments for later replays. Those already queued keep theirs, and a call that
 * fails changes nothing. */
KILN_API kiln_status kiln_recording_set(const kiln_recording* recording, size_t launch,
                                        size_t parameter, kiln_argument argument);
KILN_API kiln_status kiln_recording_set_by_name(const kiln_recording* recording, size_t launch,
                                                const char* parameter, kiln_argument argument);
/* In every launch of a kernel. */
KILN_API kiln_status kiln_recording_set_for_kernel(const kiln_recording* recording,
                                                   const kiln_kernel* kernel, size_t parameter,
                                                   kiln_argument argument);
KILN_API kiln_status kiln_recording_set_for_kernel_by_name(const kiln_recording* recording,
                                                           const kiln_kernel* kernel,
                                                           const char* parameter,
                                                           kiln_argument argument);
/* In every launch that has a parameter of that name. */
KILN_API kiln_status kiln_recording_set_all(const kiln_recording* recording, const char* parameter,
                                            kiln_argument argument);
/* Makes several changes as one. */
KILN_API kiln_status kiln_recording_update(const kiln_recording* recording,
                                           const kiln_argument_change* changes, size_t count);
/* Makes every command that uses one of two whole buffers, or a view of it, use the other. */
KILN_API kiln_status kiln_recording_swap_buffers(const kiln_recording* recording,
                                                 const kiln_buffer* a, const kiln_buffer* b);
/* Waits for the device's queues. */
KILN_API void kiln_recording_release(kiln_recording* recording);

#ifdef __cplusplus
}
#endif

#endif
