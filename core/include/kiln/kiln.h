/* Kiln's C API. Valid C99.
 *
 * Failure. A function that returns `kiln_status` reports a null handle or pointer as
 * KILN_INVALID_ARGUMENT, and on any failure sets its result to zero or null. `kiln_last_error` then
 * gives the cause and the remedy.
 *
 * Ownership. The caller releases each handle that it is given, in any order: a handle keeps alive
 * all that it needs, as does queued work. Releasing null does nothing. Strings and structs that a
 * function gives belong to its handle, and last as long. What a function takes, it copies.
 *
 * Threads may share every handle but a `kiln_source` that is being changed.
 */
#ifndef KILN_KILN_H
#define KILN_KILN_H

#include <kiln/export.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Errors. kiln/error.hpp describes each. */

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
/* Such as "KILN_NOT_FOUND". Never null. */
KILN_API const char* kiln_status_name(kiln_status status);
/* Such as "1.0.0". */
KILN_API const char* kiln_version(void);

/* Devices. */

typedef struct kiln_device_list kiln_device_list;
typedef struct kiln_device kiln_device;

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
} kiln_device_info;

/* Starts every backend. The devices are listed best first. */
KILN_API kiln_status kiln_device_list_create(kiln_device_list** list);
KILN_API kiln_status kiln_device_list_count(const kiln_device_list* list, size_t* count);
KILN_API kiln_status kiln_device_list_get(const kiln_device_list* list, size_t index,
                                          const kiln_device_info** info);
/* A line "BACKEND: REASON" for each backend that could not start. */
KILN_API kiln_status kiln_device_list_unavailable(const kiln_device_list* list,
                                                  const char** reasons);
KILN_API void kiln_device_list_release(kiln_device_list* list);

/* `selector` is "BACKEND[:INDEX]", "gpu" or "cpu"; or null for $KILN_DEVICE, else the best. */
KILN_API kiln_status kiln_device_open(const char* selector, kiln_device** device);
KILN_API kiln_status kiln_device_get_info(const kiln_device* device, const kiln_device_info** info);
KILN_API void kiln_device_release(kiln_device* device);

/* Sources: ordered pieces and how to compile them. Files are read at the build. */

typedef struct kiln_source kiln_source;

KILN_API kiln_status kiln_source_create(kiln_source** source);
KILN_API kiln_status kiln_source_add_file(kiln_source* source, const char* path);
/* The extension of `name`, such as "saxpy.cl", gives the language. */
KILN_API kiln_status kiln_source_add_string(kiln_source* source, const char* name,
                                            const char* text);
/* For a piece that may hold zero bytes, such as SPIR-V. */
KILN_API kiln_status kiln_source_add_bytes(kiln_source* source, const char* name, const void* bytes,
                                           size_t size);
/* Makes `text` available to #include. */
KILN_API kiln_status kiln_source_add_header(kiln_source* source, const char* name,
                                            const char* text);
KILN_API kiln_status kiln_source_add_include_folder(kiln_source* source, const char* folder);
KILN_API kiln_status kiln_source_add_define(kiln_source* source, const char* name,
                                            const char* value);
KILN_API kiln_status kiln_source_add_option(kiln_source* source, const char* option);
/* Instantiates a CUDA C++ template, such as "scale<float, 4>". */
KILN_API kiln_status kiln_source_add_name_expression(kiln_source* source, const char* expression);
KILN_API void kiln_source_release(kiln_source* source);

/* Programs and kernels. */

typedef struct kiln_program kiln_program;
typedef struct kiln_kernel kiln_kernel;

typedef enum kiln_origin {
  KILN_ORIGIN_COMPILED,
  KILN_ORIGIN_DISK,
  KILN_ORIGIN_MEMORY,
  KILN_ORIGIN_BUNDLE
} kiln_origin;

/* Looks in memory, then on disk, and then compiles. The error holds the compiler's log. */
KILN_API kiln_status kiln_program_build(const kiln_device* device, const kiln_source* source,
                                        kiln_program** program);
/* Asks the caches alone. A miss is KILN_NOT_FOUND. */
KILN_API kiln_status kiln_program_find_cached(const kiln_device* device, const kiln_source* source,
                                              kiln_program** program);
/* Takes the program from the bytes of a bundle, as `kiln::Bundle::build` does for a source. */
KILN_API kiln_status kiln_program_build_from_bundle(const kiln_device* device,
                                                    const kiln_source* source, const void* bundle,
                                                    size_t size, kiln_program** program);
KILN_API kiln_status kiln_program_origin(const kiln_program* program, kiln_origin* origin);
/* The compiler's warnings. */
KILN_API kiln_status kiln_program_log(const kiln_program* program, const char** log);
KILN_API kiln_status kiln_program_kernel_count(const kiln_program* program, size_t* count);
KILN_API kiln_status kiln_program_kernel_by_name(const kiln_program* program, const char* name,
                                                 kiln_kernel** kernel);
/* IDs run from 0 in the byte order of the names. */
KILN_API kiln_status kiln_program_kernel_by_id(const kiln_program* program, size_t id,
                                               kiln_kernel** kernel);
KILN_API void kiln_program_release(kiln_program* program);

KILN_API kiln_status kiln_kernel_name(const kiln_kernel* kernel, const char** name);
KILN_API kiln_status kiln_kernel_id(const kiln_kernel* kernel, size_t* id);
KILN_API kiln_status kiln_kernel_parameter_count(const kiln_kernel* kernel, size_t* count);
/* Either string is empty where the language hides it. */
KILN_API kiln_status kiln_kernel_parameter_name(const kiln_kernel* kernel, size_t index,
                                                const char** name);
KILN_API kiln_status kiln_kernel_parameter_type(const kiln_kernel* kernel, size_t index,
                                                const char** type);
KILN_API kiln_status kiln_kernel_max_group_size(const kiln_kernel* kernel, uint32_t* size);
/* PTX, SPIR-V disassembly or the OpenCL driver's binary. A zero byte follows it, which the size
 * does not count. */
KILN_API kiln_status kiln_kernel_code(const kiln_kernel* kernel, const char** code);
KILN_API kiln_status kiln_kernel_code_size(const kiln_kernel* kernel, size_t* size);
KILN_API void kiln_kernel_release(kiln_kernel* kernel);

/* Buffers. Positions and counts are in elements. These functions block, after first waiting for
 * the queued work on the buffer. */

typedef struct kiln_buffer kiln_buffer;

/* What launches check against a kernel's parameters. A buffer of scalars also suits a pointer to
 * vectors of them. KILN_BYTE suits any parameter, so it serves for structs. */
typedef enum kiln_type {
  KILN_BYTE,
  KILN_I8,
  KILN_U8,
  KILN_I16,
  KILN_U16,
  KILN_I32,
  KILN_U32,
  KILN_I64,
  KILN_U64,
  KILN_F16,
  KILN_F32,
  KILN_F64
} kiln_type;

/* The elements start undefined. */
KILN_API kiln_status kiln_buffer_create(const kiln_device* device, kiln_type type, size_t count,
                                        kiln_buffer** buffer);
/* A new buffer with a copy of `from`. */
KILN_API kiln_status kiln_buffer_upload(const kiln_device* device, kiln_type type, size_t count,
                                        const void* from, kiln_buffer** buffer);
/* Part of the same memory. */
KILN_API kiln_status kiln_buffer_view(const kiln_buffer* buffer, size_t first, size_t count,
                                      kiln_buffer** view);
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

/* Launches. */

typedef struct kiln_queue kiln_queue;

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
  KILN_ARGUMENT_NULL
} kiln_argument_kind;

/* Made by the four functions below. It borrows its buffer or value until the launch returns. */
typedef struct kiln_argument {
  kiln_argument_kind kind;
  kiln_type type;
  const void* data;
  size_t count;
} kiln_argument;

KILN_API kiln_argument kiln_argument_buffer(const kiln_buffer* buffer);
/* One number, which suits any parameter that holds it without loss; the lanes of a vector; or the
 * bytes of a struct. */
KILN_API kiln_argument kiln_argument_value(kiln_type type, size_t count, const void* value);
/* For a `local` pointer parameter. */
KILN_API kiln_argument kiln_argument_local(size_t bytes);
/* A null pointer. */
KILN_API kiln_argument kiln_argument_null(void);

/* The device's default queue, or a new one. A queue runs its commands in order. */
KILN_API kiln_status kiln_queue_get_default(const kiln_device* device, kiln_queue** queue);
KILN_API kiln_status kiln_queue_create(const kiln_device* device, kiln_queue** queue);
/* Checks the arguments and enqueues the kernel. A fault on the device comes from a later call. */
KILN_API kiln_status kiln_queue_launch(const kiln_queue* queue, const kiln_kernel* kernel,
                                       const kiln_range* range, const kiln_argument* arguments,
                                       size_t argument_count);
KILN_API kiln_status kiln_queue_finish(const kiln_queue* queue);
KILN_API void kiln_queue_release(kiln_queue* queue);

#ifdef __cplusplus
}
#endif

#endif
