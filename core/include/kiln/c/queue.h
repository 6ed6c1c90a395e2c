/* Queues: launches, transfers and events. */
#ifndef KILN_C_QUEUE_H
#define KILN_C_QUEUE_H

#include <kiln/c/image.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Sizes count work-items. Only the first `dimensions` of each array are read. */
typedef struct kiln_range {
  uint32_t dimensions; /* 1 to 3. */
  uint64_t global[3];
  uint64_t group[3]; /* All zeros to let Kiln choose. */
  uint64_t offset[3];
  uint64_t local_memory; /* Bytes for a CUDA C++ kernel's `extern __shared__` array. */
  int round_up;          /* Round `global` up to whole groups, for kernels that check bounds. */
} kiln_range;

typedef enum kiln_argument_kind {
  KILN_ARGUMENT_BUFFER,
  KILN_ARGUMENT_VALUE,
  KILN_ARGUMENT_LOCAL,
  KILN_ARGUMENT_NULL,
  KILN_ARGUMENT_IMAGE,
  KILN_ARGUMENT_SAMPLER,
  KILN_ARGUMENT_TEXTURE,
  KILN_ARGUMENT_SURFACE
} kiln_argument_kind;

/* Made by the functions below. It borrows its buffer, image or value until the launch returns. */
typedef struct kiln_argument {
  kiln_argument_kind kind;
  kiln_type type;
  const void* data;
  size_t count;
} kiln_argument;

KILN_API kiln_argument kiln_argument_buffer(const kiln_buffer* buffer);
/* One number, which suits any parameter that holds it without loss; the lanes of a vector; or the
 * bytes of a struct. OpenCL C pads a vector of three lanes, so give it four. */
KILN_API kiln_argument kiln_argument_value(kiln_type type, size_t count, const void* value);
/* For a `local` pointer parameter. */
KILN_API kiln_argument kiln_argument_local(size_t bytes);
/* The same for `count` elements, whose type is checked. */
KILN_API kiln_argument kiln_argument_local_array(kiln_type type, size_t count);
/* A null pointer. */
KILN_API kiln_argument kiln_argument_null(void);
KILN_API kiln_argument kiln_argument_image(const kiln_image* image);
KILN_API kiln_argument kiln_argument_sampler(kiln_sampler sampler);
/* For a CUDA C++ kernel's `cudaTextureObject_t` and `cudaSurfaceObject_t`. */
KILN_API kiln_argument kiln_argument_texture(const kiln_image* image, kiln_sampler sampler);
KILN_API kiln_argument kiln_argument_surface(const kiln_image* image);

/* The device's default queue, or a new one. A queue runs its commands in order. */
KILN_API kiln_status kiln_queue_get_default(const kiln_device* device, kiln_queue** queue);
KILN_API kiln_status kiln_queue_create(const kiln_device* device, kiln_queue** queue);
/* A queue on another library's `CUstream` or in-order `cl_command_queue`, which must outlive it. */
KILN_API kiln_status kiln_queue_wrap(const kiln_device* device, uint64_t handle,
                                     kiln_queue** queue);
KILN_API kiln_status kiln_queue_device(const kiln_queue* queue, kiln_device** device);
/* The `CUstream`, `cl_command_queue` or `VkQueue`. Flushes. */
KILN_API kiln_status kiln_queue_native_handle(const kiln_queue* queue, uint64_t* handle);
/* Checks the arguments and enqueues the kernel. A fault on the device comes from a later call. */
KILN_API kiln_status kiln_queue_launch(const kiln_queue* queue, const kiln_kernel* kernel,
                                       const kiln_range* range, const kiln_argument* arguments,
                                       size_t argument_count);
/* Hands batched commands to the device without waiting. */
KILN_API kiln_status kiln_queue_flush(const kiln_queue* queue);
KILN_API kiln_status kiln_queue_finish(const kiln_queue* queue);
KILN_API void kiln_queue_release(kiln_queue* queue);

/* Queued forms of the functions of buffers and images, with the same parameters. The host memory of
 * a transfer stays borrowed until a later event has ended or the queue is finished. Only a
 * `kiln_host_buffer`'s is sure to be transferred in the background, and can be recorded. */
KILN_API kiln_status kiln_queue_write(const kiln_queue* queue, const kiln_buffer* buffer,
                                      size_t first, size_t count, const void* from);
KILN_API kiln_status kiln_queue_read(const kiln_queue* queue, const kiln_buffer* buffer,
                                     size_t first, size_t count, void* to);
KILN_API kiln_status kiln_queue_fill(const kiln_queue* queue, const kiln_buffer* buffer,
                                     const void* value);
KILN_API kiln_status kiln_queue_copy(const kiln_queue* queue, const kiln_buffer* from,
                                     const kiln_buffer* to);
KILN_API kiln_status kiln_queue_write_rectangle(const kiln_queue* queue, const kiln_buffer* buffer,
                                                const kiln_placement* place, const void* from,
                                                size_t count, const kiln_placement* host,
                                                const uint64_t size[3]);
KILN_API kiln_status kiln_queue_read_rectangle(const kiln_queue* queue, const kiln_buffer* buffer,
                                               const kiln_placement* place, void* to, size_t count,
                                               const kiln_placement* host, const uint64_t size[3]);
KILN_API kiln_status kiln_queue_copy_rectangle(const kiln_queue* queue, const kiln_buffer* from,
                                               const kiln_placement* from_place,
                                               const kiln_buffer* to,
                                               const kiln_placement* to_place,
                                               const uint64_t size[3]);
KILN_API kiln_status kiln_queue_write_image(const kiln_queue* queue, const kiln_image* image,
                                            const kiln_region* region, const void* from,
                                            size_t bytes, const kiln_placement* host);
KILN_API kiln_status kiln_queue_read_image(const kiln_queue* queue, const kiln_image* image,
                                           const kiln_region* region, void* to, size_t bytes,
                                           const kiln_placement* host);
KILN_API kiln_status kiln_queue_fill_image(const kiln_queue* queue, const kiln_image* image,
                                           const kiln_region* region, const double color[4]);
KILN_API kiln_status kiln_queue_copy_image(const kiln_queue* queue, const kiln_image* from,
                                           const kiln_region* region, const kiln_image* to,
                                           const uint64_t* to_origin);
KILN_API kiln_status kiln_queue_copy_image_to_buffer(const kiln_queue* queue,
                                                     const kiln_image* image,
                                                     const kiln_region* region,
                                                     const kiln_buffer* to);
KILN_API kiln_status kiln_queue_copy_image_from_buffer(const kiln_queue* queue,
                                                       const kiln_image* image,
                                                       const kiln_region* region,
                                                       const kiln_buffer* from);

/* An event that ends with the commands given so far. Flushes. */
KILN_API kiln_status kiln_queue_mark(const kiln_queue* queue, kiln_event** event);
/* The same without flushing, which whatever waits for the event then does. */
KILN_API kiln_status kiln_queue_mark_in_batch(const kiln_queue* queue, kiln_event** event);
/* Holds later commands back until `event` has ended. For another device's event, blocks. */
KILN_API kiln_status kiln_queue_wait(const kiln_queue* queue, const kiln_event* event);
/* Blocks until the work before the event has run, and fails if that did. */
KILN_API kiln_status kiln_event_wait(const kiln_event* event);
KILN_API kiln_status kiln_event_done(const kiln_event* event, int* done);
/* Device time between two events of one device. Waits for both. */
KILN_API kiln_status kiln_event_elapsed(const kiln_event* from, const kiln_event* to,
                                        double* seconds);
KILN_API void kiln_event_release(kiln_event* event);

/* The events belong to the list. */
typedef struct kiln_events {
  const kiln_event* const* items;
  size_t count;
} kiln_events;

/* An event that ends with the work given so far to another library's queue, which is a handle as
 * for `kiln_queue_wrap`. Neither this nor the next blocks. */
KILN_API kiln_status kiln_native_queue_mark(const kiln_device* device, uint64_t queue,
                                            kiln_event** event);
/* Holds the later work of such a queue, on the event's device, back until `event` has ended. */
KILN_API kiln_status kiln_native_queue_hold(uint64_t queue, const kiln_event* event);

/* Events for the work that a blocking call would wait for, to poll instead. */
KILN_API kiln_status kiln_queue_pending(const kiln_queue* queue, kiln_events** events);
KILN_API kiln_status kiln_device_pending(const kiln_device* device, kiln_events** events);
KILN_API kiln_status kiln_buffer_pending(const kiln_buffer* buffer, kiln_events** events);
KILN_API kiln_status kiln_image_pending(const kiln_image* image, kiln_events** events);

/* Gives commands to `queue`. It is called once, on the caller's thread. */
typedef kiln_status (*kiln_commands)(void* user, const kiln_queue* queue);

/* The device time of the commands. Blocks. */
KILN_API kiln_status kiln_queue_time(const kiln_queue* queue, kiln_commands commands, void* user,
                                     double* seconds);

#ifdef __cplusplus
}
#endif

#endif
