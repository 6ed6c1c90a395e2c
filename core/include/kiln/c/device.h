/* Devices. */
#ifndef KILN_C_DEVICE_H
#define KILN_C_DEVICE_H

#include <kiln/c/base.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Later versions may add fields at the end. */
typedef struct kiln_device_info {
  const char* selector; /* "cuda:0" */
  const char* backend;  /* "cuda" */
  const char* name;
  const char* driver;
  const char* type; /* "gpu", "integrated-gpu", "cpu" or "other" */
  uint64_t memory;  /* Bytes, as are the next three. */
  uint64_t max_allocation;
  uint64_t local_memory;
  uint32_t view_alignment; /* A buffer argument starts at a multiple of this. */
  uint32_t max_group_size;
  uint32_t compute_units; /* 0 if unknown. */
  int fp64;
  const char* uuid;        /* Equal for one device seen through several APIs; may be empty. */
  const char* target;      /* "sm_90" */
  kiln_strings languages;  /* "cl", "cu" */
  uint32_t sub_group_size; /* 0 if kernels have no sub-groups. */
  uint32_t max_group_extent[3];
  int int64_atomics;
} kiln_device_info;

/* kiln/device_info.hpp describes each. */
typedef enum kiln_fact {
  KILN_FACT_VENDOR_ID,
  KILN_FACT_CLOCK_MEGAHERTZ,
  KILN_FACT_CACHE_BYTES,
  KILN_FACT_CACHE_LINE_BYTES,
  KILN_FACT_ERROR_CORRECTION,
  KILN_FACT_TIMER_NANOSECONDS,
  KILN_FACT_FLOAT_DENORMALS,
  KILN_FACT_SUB_GROUP_BALLOTS,
  KILN_FACT_PCI_ADDRESS,
  KILN_FACT_GROUP_REGISTERS,
  KILN_FACT_COPY_ENGINES,
  KILN_FACT_KERNEL_TIME_LIMIT
} kiln_fact;

typedef struct kiln_pool_stats {
  uint64_t used_bytes; /* In live buffers and images. */
  uint64_t peak_bytes;
  uint64_t held_bytes; /* Freed by the application and kept for reuse. */
  uint64_t hits;
  uint64_t misses;
} kiln_pool_stats;

/* Loads `kiln-NAME.so` from anywhere, in place of any other backend NAME, and gives NAME. */
KILN_API kiln_status kiln_plugin_load(const char* file, char** backend);

/* Starts every backend. The devices are listed best first. */
KILN_API kiln_status kiln_device_list_create(kiln_device_list** list);
/* Starts only these backends. */
KILN_API kiln_status kiln_device_list_create_of(const char* const* backends, size_t count,
                                                kiln_device_list** list);
KILN_API kiln_status kiln_device_list_count(const kiln_device_list* list, size_t* count);
KILN_API kiln_status kiln_device_list_get(const kiln_device_list* list, size_t index,
                                          const kiln_device_info** info);
/* A line "BACKEND: REASON" for each backend that could not start. */
KILN_API kiln_status kiln_device_list_unavailable(const kiln_device_list* list,
                                                  const char** reasons);
KILN_API void kiln_device_list_release(kiln_device_list* list);

/* `selector` is "BACKEND[:INDEX]", "gpu" or "cpu"; or null for $KILN_DEVICE, else the best. */
KILN_API kiln_status kiln_device_open(const char* selector, kiln_device** device);
/* A device on another library's `cl_context` or `CUcontext`. */
KILN_API kiln_status kiln_device_wrap(const char* backend, uint64_t native_device,
                                      uint64_t native_context, kiln_device** device);
/* Whether two handles stand for one open device. */
KILN_API kiln_status kiln_device_equal(const kiln_device* device, const kiln_device* other,
                                       int* equal);
KILN_API kiln_status kiln_device_get_info(const kiln_device* device, const kiln_device_info** info);
/* Whether OpenCL C kernels may compute with `half`. */
KILN_API kiln_status kiln_device_fp16(const kiln_device* device, int* fp16);
/* KILN_NOT_FOUND where the backend does not say. */
KILN_API kiln_status kiln_device_fact(const kiln_device* device, kiln_fact which, uint64_t* value);
/* The `CUdevice`, `cl_device_id` or `VkPhysicalDevice`. */
KILN_API kiln_status kiln_device_native_handle(const kiln_device* device, uint64_t* handle);
/* The primary `CUcontext`, the `cl_context` or the `VkDevice`. */
KILN_API kiln_status kiln_device_native_context(const kiln_device* device, uint64_t* context);
/* Waits for every queue. */
KILN_API kiln_status kiln_device_finish(const kiln_device* device);
/* Programs that are in use stay valid. */
KILN_API kiln_status kiln_device_clear_memory_cache(const kiln_device* device);
KILN_API kiln_status kiln_device_pool_stats(const kiln_device* device, kiln_pool_stats* stats);
/* Returns held memory to the driver until at most `keep_bytes` remain. */
KILN_API kiln_status kiln_device_trim_pool(const kiln_device* device, uint64_t keep_bytes);
/* Bounds what the pool holds; 0 turns it off. */
KILN_API kiln_status kiln_device_set_pool_limit(const kiln_device* device, uint64_t bytes);
KILN_API void kiln_device_release(kiln_device* device);

#ifdef __cplusplus
}
#endif

#endif
