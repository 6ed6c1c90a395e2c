/* Errors, handles and results. */
#ifndef KILN_C_BASE_H
#define KILN_C_BASE_H

#include <kiln/export.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* kiln/error.hpp describes each. */
typedef enum kiln_status {
  KILN_OK = 0,
  KILN_INVALID_ARGUMENT = 1,
  KILN_NOT_FOUND = 2,
  KILN_UNAVAILABLE = 3,
  KILN_UNSUPPORTED = 4,
  KILN_BUILD_FAILED = 5,
  KILN_OUT_OF_MEMORY = 6,
  KILN_DEVICE_LOST = 7,
  KILN_EXECUTION_FAILED = 8,
  KILN_IO = 9,
  KILN_BAD_FORMAT = 10,
  KILN_INTERNAL = 11
} kiln_status;

/* The message of this thread's latest failure, valid until its next one. Never null. */
KILN_API const char* kiln_last_error(void);
/* For a callback that fails: makes `message` this thread's latest, and returns `status`. */
KILN_API kiln_status kiln_fail(kiln_status status, const char* message);
/* Such as "KILN_NOT_FOUND". Never null. */
KILN_API const char* kiln_status_name(kiln_status status);
/* Such as "1.0.0". */
KILN_API const char* kiln_version(void);

typedef struct kiln_buffer kiln_buffer;
typedef struct kiln_build kiln_build;
typedef struct kiln_bundle kiln_bundle;
typedef struct kiln_device kiln_device;
typedef struct kiln_device_list kiln_device_list;
typedef struct kiln_event kiln_event;
typedef struct kiln_host_buffer kiln_host_buffer;
typedef struct kiln_image kiln_image;
typedef struct kiln_kernel kiln_kernel;
typedef struct kiln_program kiln_program;
typedef struct kiln_queue kiln_queue;
typedef struct kiln_recording kiln_recording;
typedef struct kiln_source kiln_source;

/* Makes a handle of any kind need one more release. */
KILN_API kiln_status kiln_retain(const void* handle);
/* Frees a string or struct that belongs to the caller, with all that it points to. */
KILN_API void kiln_free(void* result);

typedef struct kiln_strings {
  const char* const* items;
  size_t count;
} kiln_strings;

typedef struct kiln_pair {
  const char* name;
  const char* value;
} kiln_pair;

typedef struct kiln_pairs {
  const kiln_pair* items;
  size_t count;
} kiln_pairs;

/* Where Kiln gives these, a zero byte follows them, which the size does not count. */
typedef struct kiln_bytes {
  const char* data;
  size_t size;
} kiln_bytes;

#ifdef __cplusplus
}
#endif

#endif
