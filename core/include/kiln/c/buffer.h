/* Buffers. Positions and counts are in elements. These functions block, after first waiting for
 * the queued work on the buffer. */
#ifndef KILN_C_BUFFER_H
#define KILN_C_BUFFER_H

#include <kiln/c/type.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct kiln_buffer_info {
  kiln_type_info type;
  size_t bytes;
  size_t offset_bytes; /* Where this view starts in its allocation. */
} kiln_buffer_info;

/* The elements start undefined. */
KILN_API kiln_status kiln_buffer_create(const kiln_device* device, kiln_type type, size_t count,
                                        kiln_buffer** buffer);
KILN_API kiln_status kiln_buffer_zeros(const kiln_device* device, kiln_type type, size_t count,
                                       kiln_buffer** buffer);
/* A new buffer with a copy of `from`. */
KILN_API kiln_status kiln_buffer_upload(const kiln_device* device, kiln_type type, size_t count,
                                        const void* from, kiln_buffer** buffer);
/* A buffer on another library's `CUdeviceptr` or `cl_mem`, which must belong to the device's
 * context and outlive the buffer. */
KILN_API kiln_status kiln_buffer_wrap(const kiln_device* device, kiln_type type, size_t count,
                                      uint64_t handle, kiln_buffer** buffer);
/* The same, but releasing it does not wait: keep it, and the memory, until an event shows that the
 * work on it has ended. */
KILN_API kiln_status kiln_buffer_borrow(const kiln_device* device, kiln_type type, size_t count,
                                        uint64_t handle, kiln_buffer** buffer);
/* Part of the same memory. */
KILN_API kiln_status kiln_buffer_view(const kiln_buffer* buffer, size_t first, size_t count,
                                      kiln_buffer** view);
/* The same memory with other elements, which may be vectors or structs. */
KILN_API kiln_status kiln_buffer_as(const kiln_buffer* buffer, const kiln_type_info* type,
                                    kiln_buffer** view);
KILN_API kiln_status kiln_buffer_get_info(const kiln_buffer* buffer, kiln_buffer_info* info);
KILN_API kiln_status kiln_buffer_device(const kiln_buffer* buffer, kiln_device** device);
/* The `CUdeviceptr`, `cl_mem` or `VkBuffer` of the whole allocation; 0 for an empty buffer. */
KILN_API kiln_status kiln_buffer_native_handle(const kiln_buffer* buffer, uint64_t* handle);
KILN_API kiln_status kiln_buffer_same_allocation(const kiln_buffer* buffer,
                                                 const kiln_buffer* other, int* same);
KILN_API kiln_status kiln_buffer_count(const kiln_buffer* buffer, size_t* count);
KILN_API kiln_status kiln_buffer_write(const kiln_buffer* buffer, size_t first, size_t count,
                                       const void* from);
KILN_API kiln_status kiln_buffer_read(const kiln_buffer* buffer, size_t first, size_t count,
                                      void* to);
/* Repeats the one element at `value`. */
KILN_API kiln_status kiln_buffer_fill(const kiln_buffer* buffer, const void* value);
/* Copies all of `from` into the start of `to`, which may belong to any device. */
KILN_API kiln_status kiln_buffer_copy(const kiln_buffer* from, const kiln_buffer* to);
KILN_API void kiln_buffer_release(kiln_buffer* buffer);

/* Where a rectangle or box lies, in elements, or for an image in texels. A pitch is the distance
 * from one row or slice to the next; 0 packs them with no gaps. Null stands for all zeros. */
typedef struct kiln_placement {
  uint64_t origin[3];
  uint64_t row_pitch;
  uint64_t slice_pitch;
} kiln_placement;

/* These move `size[0]` by `size[1]` by `size[2]` elements; a rectangle's `size[2]` is 1. The host's
 * memory has `count` elements. The two sides of a copy may belong to any devices. */
KILN_API kiln_status kiln_buffer_write_rectangle(const kiln_buffer* buffer,
                                                 const kiln_placement* place, const void* from,
                                                 size_t count, const kiln_placement* host,
                                                 const uint64_t size[3]);
KILN_API kiln_status kiln_buffer_read_rectangle(const kiln_buffer* buffer,
                                                const kiln_placement* place, void* to, size_t count,
                                                const kiln_placement* host, const uint64_t size[3]);
KILN_API kiln_status kiln_buffer_copy_rectangle(const kiln_buffer* from,
                                                const kiln_placement* from_place,
                                                const kiln_buffer* to,
                                                const kiln_placement* to_place,
                                                const uint64_t size[3]);

/* Pinned host memory, whose transfers run at full speed and overlap kernels. It starts undefined.
 * Releasing it waits for the device's queues. */
KILN_API kiln_status kiln_host_buffer_create(const kiln_device* device, kiln_type type,
                                             size_t count, kiln_host_buffer** buffer);
/* The memory belongs to the handle. Null if it has no elements. */
KILN_API kiln_status kiln_host_buffer_data(const kiln_host_buffer* buffer, void** data);
KILN_API kiln_status kiln_host_buffer_count(const kiln_host_buffer* buffer, size_t* count);
KILN_API void kiln_host_buffer_release(kiln_host_buffer* buffer);

#ifdef __cplusplus
}
#endif

#endif
