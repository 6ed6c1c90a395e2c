/* The plugin ABI: all that passes between libkiln and a backend. Valid C99.
 *
 * Versions. Every struct that starts with `size` (its own sizeof) grows only at the end, which
 * raises the minor version. A reader looks at no field beyond `size` (see KILN_ABI_HAS) and takes
 * those to be zero, so a new field's zero means what its absence did. The other structs never
 * change. A plugin loads into any core of the same major version, older or newer; a core that does
 * not know the kind of a parameter refuses the program that has it.
 *
 * Memory. Every pointer is borrowed for the length of the call, unless its comment says otherwise.
 * Each side frees only what it allocated. No exception may cross.
 *
 * Failure. An entry that fails calls `kiln_abi_host.set_error` on the calling thread, then returns
 * a status other than KILN_ABI_OK. An optional entry may be null, or return KILN_ABI_ABSENT having
 * done nothing; the core then uses its own fallback.
 *
 * What the core guarantees, so that a plugin need not check or track it:
 *  - Arguments are valid: ranges lie inside their buffers, handles belong to the device, launch
 *    arguments match the kernel, and no size is zero.
 *  - No two calls that take the same queue overlap. Any other calls may, from any thread.
 *  - A buffer, image, host allocation, program, queue or recording is destroyed only after the work
 *    that uses it has finished; a kernel before its program; an image before the buffer that it
 *    lies on; and everything before its device. An event may be destroyed while pending, and may
 *    outlive its queue.
 *  - The plugin is never unloaded, and its backend never destroyed.
 */
#ifndef KILN_BACKEND_ABI_H
#define KILN_BACKEND_ABI_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define KILN_ABI_MAJOR 1
#define KILN_ABI_MINOR 3

/* Whether the other side's struct, at `pointer`, is long enough to have that field. */
#define KILN_ABI_HAS(pointer, field) \
  ((size_t)((const char*)(&(pointer)->field + 1) - (const char*)(pointer)) <= (pointer)->size)

typedef int32_t kiln_abi_status;
enum {
  KILN_ABI_ABSENT = -1,
  KILN_ABI_OK = 0,
  KILN_ABI_INVALID_ARGUMENT = 1,
  KILN_ABI_NOT_FOUND = 2,
  KILN_ABI_UNAVAILABLE = 3,
  KILN_ABI_UNSUPPORTED = 4,
  KILN_ABI_BUILD_FAILED = 5,
  KILN_ABI_OUT_OF_MEMORY = 6,
  KILN_ABI_DEVICE_LOST = 7,
  KILN_ABI_EXECUTION_FAILED = 8,
  KILN_ABI_IO = 9,
  KILN_ABI_BAD_FORMAT = 10,
  KILN_ABI_INTERNAL = 11
};

enum { KILN_ABI_LOG_ERROR, KILN_ABI_LOG_WARNING, KILN_ABI_LOG_INFO, KILN_ABI_LOG_DEBUG };

enum {
  KILN_ABI_DEVICE_DISCRETE_GPU,
  KILN_ABI_DEVICE_INTEGRATED_GPU,
  KILN_ABI_DEVICE_CPU,
  KILN_ABI_DEVICE_OTHER
};

/* Bits of `kiln_abi_device_info.features`. */
enum { KILN_ABI_FEATURE_FP64 = 1, KILN_ABI_FEATURE_INT64_ATOMICS = 2 };

/* Since 1.1. Bits of what `device_abilities` gives. */
enum {
  KILN_ABI_ABILITY_FP16 = 1,          /* OpenCL C has cl_khr_fp16. */
  KILN_ABI_ABILITY_IMAGE_HANDLES = 2, /* Other languages take images for 8-byte integers. */
  /* Since 1.3. A queue from `record_begin` also captures transfers of memory from `host_allocate`.
   * Fallback: the core enqueues those again, between recordings of the rest. */
  KILN_ABI_ABILITY_RECORDS_PINNED = 4
};

enum {
  KILN_ABI_PARAMETER_VALUE,
  KILN_ABI_PARAMETER_BUFFER,
  KILN_ABI_PARAMETER_LOCAL,
  KILN_ABI_PARAMETER_OPAQUE,
  KILN_ABI_PARAMETER_IMAGE, /* Since 1.1. Its `type_name` is like "read_only image2d_t". */
  KILN_ABI_PARAMETER_SAMPLER
};

enum {
  KILN_ABI_SCALAR_NONE,
  KILN_ABI_SCALAR_I8,
  KILN_ABI_SCALAR_U8,
  KILN_ABI_SCALAR_I16,
  KILN_ABI_SCALAR_U16,
  KILN_ABI_SCALAR_I32,
  KILN_ABI_SCALAR_U32,
  KILN_ABI_SCALAR_I64,
  KILN_ABI_SCALAR_U64,
  KILN_ABI_SCALAR_F16,
  KILN_ABI_SCALAR_F32,
  KILN_ABI_SCALAR_F64
};

/* Since 1.1. An array's layer is the coordinate after its last. */
enum {
  KILN_ABI_IMAGE_1D,
  KILN_ABI_IMAGE_1D_BUFFER,
  KILN_ABI_IMAGE_1D_ARRAY,
  KILN_ABI_IMAGE_2D,
  KILN_ABI_IMAGE_2D_ARRAY,
  KILN_ABI_IMAGE_3D
};

/* Since 1.1. The qualifiers of an image parameter, as bits. */
enum { KILN_ABI_READ_ONLY = 1, KILN_ABI_WRITE_ONLY = 2, KILN_ABI_READ_WRITE = 4 };

/* What the `object` of `native_handle` is, and which of its handles is wanted. */
enum {
  KILN_ABI_NATIVE_DEVICE,
  KILN_ABI_NATIVE_CONTEXT,
  KILN_ABI_NATIVE_QUEUE,
  KILN_ABI_NATIVE_BUFFER
};

/* The plugin's own objects. The core never looks inside them. */
typedef struct kiln_abi_backend kiln_abi_backend;
typedef struct kiln_abi_device kiln_abi_device;
typedef struct kiln_abi_buffer kiln_abi_buffer;
typedef struct kiln_abi_image kiln_abi_image;
typedef struct kiln_abi_queue kiln_abi_queue;
typedef struct kiln_abi_event kiln_abi_event;
typedef struct kiln_abi_program kiln_abi_program;
typedef struct kiln_abi_kernel kiln_abi_kernel;
typedef struct kiln_abi_recording kiln_abi_recording;

/* Text or bytes, with no terminator. */
typedef struct kiln_abi_text {
  const char* data;
  size_t length;
} kiln_abi_text;

typedef struct kiln_abi_text_list {
  const kiln_abi_text* items;
  size_t count;
} kiln_abi_text_list;

/* A sink carries results to the caller, who copies them. This one is written at most once. */
typedef struct kiln_abi_text_sink {
  void* context;
  void (*write)(void* context, kiln_abi_text text);
} kiln_abi_text_sink;

typedef struct kiln_abi_device_info {
  size_t size;
  kiln_abi_text name;
  kiln_abi_text driver;    /* For people. */
  kiln_abi_text uuid;      /* Equal for one device seen through several APIs; may be empty. */
  kiln_abi_text target;    /* All that a binary needs of the device, such as "sm_90". */
  kiln_abi_text languages; /* Separated by spaces: "cl cu ptx". Each is also a file extension. */
  uint32_t type;
  uint32_t compute_units;  /* 0 if unknown. */
  uint32_t sub_group_size; /* 0 if kernels have no sub-groups. */
  uint32_t max_group_size;
  uint32_t max_group_extent[3];
  uint32_t view_alignment; /* A buffer argument starts at a multiple of this many bytes. */
  uint64_t features;
  uint64_t memory;
  uint64_t max_allocation;
  uint64_t local_memory;
} kiln_abi_device_info;

typedef struct kiln_abi_device_sink {
  void* context;
  void (*add)(void* context, const kiln_abi_device_info* info);
} kiln_abi_device_sink;

typedef struct kiln_abi_parameter {
  size_t size;
  kiln_abi_text name;
  kiln_abi_text type_name;
  uint32_t kind;
  /* The type of the value or pointee. A struct has only `bytes`; an unknown type is all zeros. */
  uint32_t scalar;
  uint32_t lanes;
  uint64_t bytes;
} kiln_abi_parameter;

typedef struct kiln_abi_kernel_info {
  size_t size;
  kiln_abi_text name;   /* What users call it; unique in its program. */
  kiln_abi_text symbol; /* What the binary calls it. */
  kiln_abi_text data;   /* The plugin's own. */
  const kiln_abi_parameter* const* parameters;
  size_t parameter_count;
  uint32_t required_group_size[3]; /* Zeros if the launch chooses. */
  uint64_t local_memory;           /* Bytes that the kernel declares. */
  kiln_abi_text declaration;       /* Since 1.2. From kiln-clc, to be passed on; may be empty. */
} kiln_abi_kernel_info;

/* Since 1.1. A variable of a program. One with an empty name only says that the program has state,
 * so that each build is loaded afresh. */
typedef struct kiln_abi_variable_info {
  size_t size;
  kiln_abi_text name;   /* What users call it; unique in its program. */
  kiln_abi_text symbol; /* What the binary calls it. */
  uint32_t scalar;      /* These three give the type of its elements, as for a parameter. */
  uint32_t lanes;
  uint64_t element_bytes;
  uint64_t bytes;
  uint64_t offset; /* The plugin's own. */
} kiln_abi_variable_info;

/* Receives the result of a compile: one image and log, and the kernels and variables in any order.
 * Here and in `program_load` an image is a program's code, in a form of the plugin's own. */
typedef struct kiln_abi_binary_sink {
  size_t size;
  void* context;
  void (*set_image)(void* context, kiln_abi_text image, kiln_abi_text log);
  void (*add_kernel)(void* context, const kiln_abi_kernel_info* kernel);
  void (*add_variable)(void* context, const kiln_abi_variable_info* variable); /* Since 1.1. */
} kiln_abi_binary_sink;

/* A program's source. The core has already written the pieces, defines and user headers into
 * `text`, with #line directives; PTX and SPIR-V come as they are. */
typedef struct kiln_abi_snapshot {
  size_t size;
  kiln_abi_text language;
  kiln_abi_text name;
  kiln_abi_text text;
  kiln_abi_text_list options;
  kiln_abi_text_list name_expressions;
  kiln_abi_text_list include_folders; /* Empty unless `text` has includes that macros name. */
  uint32_t debug;                     /* Keep line numbers. */
} kiln_abi_snapshot;

/* A buffer argument has `buffer` (null for an empty one), `offset` and `bytes`. A value has
 * `value` and `bytes`. Local memory has only `bytes`. `kind` is never KILN_ABI_PARAMETER_OPAQUE.
 *
 * A sampler has the bits of OpenCL C's literal in `offset`. For an image, `value` is the
 * `kiln_abi_image` and `bytes` is the parameter's access. With KILN_ABI_ABILITY_IMAGE_HANDLES an
 * image may come for an 8-byte integer: KILN_ABI_READ_ONLY asks for a texture object, with the
 * sampler in `offset`, and KILN_ABI_WRITE_ONLY for a surface object. */
typedef struct kiln_abi_argument {
  uint32_t kind;
  kiln_abi_buffer* buffer;
  const void* value;
  uint64_t offset;
  uint64_t bytes;
} kiln_abi_argument;

/* Sizes count work-items, and `group` divides `global`. Unused dimensions have size 1. */
typedef struct kiln_abi_launch {
  size_t size;
  kiln_abi_kernel* kernel;
  const kiln_abi_argument* arguments; /* One for each parameter. */
  uint32_t argument_count;
  uint32_t dimensions;
  uint64_t global[3];
  uint64_t offset[3];
  uint32_t group[3];
  uint64_t local_memory; /* For a language with an unnamed launch-sized array, as CUDA C++ has. */
} kiln_abi_launch;

/* Since 1.1, as are the next four. `order` and `type` are OpenCL's cl_channel_order and
 * cl_channel_type; the core passes over those that it does not know. */
typedef struct kiln_abi_image_format {
  uint32_t order;
  uint32_t type;
  uint32_t accesses; /* The qualifiers that a parameter may have. */
} kiln_abi_image_format;

/* Written at most once. `max_size` has three numbers. An image on a buffer starts at a multiple of
 * `buffer_alignment` bytes. */
typedef struct kiln_abi_image_sink {
  void* context;
  void (*write)(void* context, const kiln_abi_image_format* formats, size_t count,
                const uint64_t* max_size, uint64_t buffer_alignment);
} kiln_abi_image_sink;

typedef struct kiln_abi_image_info {
  size_t size;
  uint32_t shape;
  kiln_abi_image_format format; /* With some or all of the accesses that the device has for it. */
  uint64_t extent[3];           /* 1 for each coordinate that the shape lacks. */
  kiln_abi_buffer* buffer;      /* For KILN_ABI_IMAGE_1D_BUFFER, whose texels start at `offset`. */
  uint64_t offset;
} kiln_abi_image_info;

/* One side of a transfer: `image` from `origin` on, or else `buffer` from `offset` on, or else
 * `host`. Pitches are bytes and never zero; a row's is a multiple of `texel_bytes` and holds the
 * row, and a slice's is a multiple of the row's and holds the slice. */
typedef struct kiln_abi_place {
  kiln_abi_image* image;
  uint64_t origin[3];
  kiln_abi_buffer* buffer;
  uint64_t offset;
  void* host;
  uint64_t row_pitch;
  uint64_t slice_pitch;
} kiln_abi_place;

/* A box of `extent` texels. The two sides never overlap, nor are both the host. Two images have one
 * format and shape, and neither lies on a buffer. A buffer that faces an image has no gaps, and its
 * `offset` is a multiple of `texel_bytes`. With no image, `texel_bytes` is 1; two sides in one
 * buffer then have the same pitches. */
typedef struct kiln_abi_transfer {
  size_t size;
  kiln_abi_place from;
  kiln_abi_place to;
  uint64_t extent[3];
  uint32_t texel_bytes;
} kiln_abi_transfer;

/* The core's services. The table lives as long as the process, and every entry is thread-safe. */
typedef struct kiln_abi_host {
  size_t size;
  uint32_t abi_major;
  uint32_t abi_minor;
  /* Sets the message of the failure that this thread is about to return. */
  void (*set_error)(kiln_abi_text message);
  /* Gives the message of the service that last failed on this thread. */
  void (*get_error)(const kiln_abi_text_sink* message);
  void (*log)(uint32_t level, kiln_abi_text message);
  /* The file store, for data that exists only after a build, such as pipelines. It hashes the key
   * and checks what it reads: an absent or damaged entry is KILN_ABI_NOT_FOUND. A failure to store
   * is logged, not returned. */
  kiln_abi_status (*store_find)(kiln_abi_text key, const kiln_abi_text_sink* bytes);
  void (*store_put)(kiln_abi_text key, kiln_abi_text bytes);
  /* Runs kiln-clc; kiln/backend/opencl_c.hpp describes outputs and features. Returns
   * KILN_ABI_UNAVAILABLE if it is not installed. */
  kiln_abi_status (*compile_opencl_c)(const kiln_abi_snapshot* snapshot, kiln_abi_text output,
                                      kiln_abi_text_list features,
                                      const kiln_abi_binary_sink* binary);
} kiln_abi_host;

typedef struct kiln_abi_plugin {
  size_t size;
  uint32_t abi_major;
  uint32_t abi_minor;

  /* Required. */

  /* Called once, before any other entry. Should not touch the driver: `compile` may be used on a
   * machine that has none. */
  kiln_abi_status (*start)(const kiln_abi_host* host, kiln_abi_backend** backend);
  /* Adds each device, in index order. Called once. Says why if there is no driver or device. */
  kiln_abi_status (*list_devices)(kiln_abi_backend* backend, const kiln_abi_device_sink* devices);
  /* `device` is null when building ahead of time for a target from `resolve_target`. */
  kiln_abi_status (*compile)(kiln_abi_backend* backend, kiln_abi_device* device,
                             kiln_abi_text target, const kiln_abi_snapshot* snapshot,
                             const kiln_abi_binary_sink* binary);

  kiln_abi_status (*device_open)(kiln_abi_backend* backend, uint32_t index,
                                 kiln_abi_device** device);
  void (*device_close)(kiln_abi_device* device);

  /* If this fails on a cached image, the core compiles again. */
  kiln_abi_status (*program_load)(kiln_abi_device* device, kiln_abi_text image,
                                  kiln_abi_program** program);
  void (*program_destroy)(kiln_abi_program* program);
  kiln_abi_status (*kernel_create)(kiln_abi_program* program, const kiln_abi_kernel_info* info,
                                   kiln_abi_kernel** kernel, uint32_t* max_group_size);
  void (*kernel_destroy)(kiln_abi_kernel* kernel);

  kiln_abi_status (*buffer_create)(kiln_abi_device* device, uint64_t bytes,
                                   kiln_abi_buffer** buffer);
  void (*buffer_destroy)(kiln_abi_buffer* buffer);

  /* Work on one queue runs in order, and each command sees the writes of those before it. Any
   * command may return before it has run; host memory then stays borrowed until it has. */
  kiln_abi_status (*queue_create)(kiln_abi_device* device, kiln_abi_queue** queue);
  void (*queue_destroy)(kiln_abi_queue* queue);
  kiln_abi_status (*queue_launch)(kiln_abi_queue* queue, const kiln_abi_launch* launch);
  kiln_abi_status (*queue_write)(kiln_abi_queue* queue, kiln_abi_buffer* to, uint64_t offset,
                                 const void* from, uint64_t bytes);
  kiln_abi_status (*queue_read)(kiln_abi_queue* queue, kiln_abi_buffer* from, uint64_t offset,
                                void* to, uint64_t bytes);
  /* The ranges never overlap. */
  kiln_abi_status (*queue_copy)(kiln_abi_queue* queue, kiln_abi_buffer* from, uint64_t from_offset,
                                kiln_abi_buffer* to, uint64_t to_offset, uint64_t bytes);
  /* Repeats the low `width` bytes of `pattern`. `width` is 1, 2 or 4, and divides the range's
   * offset and length. */
  kiln_abi_status (*queue_fill)(kiln_abi_queue* queue, kiln_abi_buffer* to, uint64_t offset,
                                uint64_t bytes, uint32_t pattern, uint32_t width);
  kiln_abi_status (*queue_finish)(kiln_abi_queue* queue);

  /* Optional. */

  /* The plugin's cache. `cache_toolchain` names the driver and compiler builds, one NAME=IDENTITY
   * a line, without loading the compiler; the core adds the plugin's file and, for OpenCL C,
   * kiln-clc. `cache_rank` says how well a binary for one target suits a device of another: 0 for
   * not at all, more for better (fallback: the targets must be equal). `cache_check` refuses a
   * stored image that must not reach the driver. */
  kiln_abi_status (*cache_toolchain)(kiln_abi_backend* backend, kiln_abi_device* device,
                                     kiln_abi_text language, const kiln_abi_text_sink* toolchain);
  kiln_abi_status (*cache_rank)(kiln_abi_backend* backend, kiln_abi_text device_target,
                                kiln_abi_text binary_target, uint32_t* rank);
  kiln_abi_status (*cache_check)(kiln_abi_backend* backend, kiln_abi_text image);
  /* Turns the name in `BACKEND:NAME`, which may be empty, into a target that needs no device. */
  kiln_abi_status (*resolve_target)(kiln_abi_backend* backend, kiln_abi_text name,
                                    const kiln_abi_text_sink* target);
  /* The compiled code, as text where the API has any. Fallback: empty. */
  kiln_abi_status (*kernel_code)(kiln_abi_kernel* kernel, const kiln_abi_text_sink* code);

  /* Hands batched commands to the device without waiting. */
  kiln_abi_status (*queue_flush)(kiln_abi_queue* queue);

  /* Events: all or none. Fallback: finish the queue and read the host's clock. `queue_mark` also
   * flushes. `event_elapsed` gets finished events of one device, and may give a negative time. */
  kiln_abi_status (*queue_mark)(kiln_abi_queue* queue, kiln_abi_event** event);
  kiln_abi_status (*queue_wait)(kiln_abi_queue* queue, kiln_abi_event* event);
  kiln_abi_status (*event_wait)(kiln_abi_event* event);
  kiln_abi_status (*event_query)(kiln_abi_event* event, uint32_t* done);
  kiln_abi_status (*event_elapsed)(kiln_abi_event* from, kiln_abi_event* to, int64_t* nanoseconds);
  void (*event_destroy)(kiln_abi_event* event);

  /* Recordings: all or none. Fallback: enqueue the commands again. `record_begin` gives a queue
   * that captures launches, copies, fills and transfers without the host, at least one;
   * `record_end` takes them from it, and since 1.1 may still return KILN_ABI_ABSENT; then the core
   * destroys that queue. A recording may be pending many times, on several queues. One of the
   * application's may be several of these, and one that is never replayed again may outlive its
   * buffers and images. */
  kiln_abi_status (*record_begin)(kiln_abi_device* device, kiln_abi_queue** queue);
  kiln_abi_status (*record_end)(kiln_abi_queue* queue, kiln_abi_recording** recording);
  kiln_abi_status (*queue_replay)(kiln_abi_queue* queue, kiln_abi_recording* recording,
                                  uint64_t times);
  void (*recording_destroy)(kiln_abi_recording* recording);

  /* Pinned host memory, aligned to 128 bytes: both or neither. Fallback: ordinary memory. */
  kiln_abi_status (*host_allocate)(kiln_abi_device* device, uint64_t bytes, void** memory);
  void (*host_free)(kiln_abi_device* device, void* memory);

  /* Sharing with other code. Destroying a wrapped object leaves the foreign one alive.
   * `device_wrap` also gives the index of the listed device that `native_device` is. */
  kiln_abi_status (*native_handle)(uint32_t which, void* object, uint64_t* handle);
  kiln_abi_status (*device_wrap)(kiln_abi_backend* backend, uint64_t native_device,
                                 uint64_t native_context, uint32_t* index,
                                 kiln_abi_device** device);
  kiln_abi_status (*buffer_wrap)(kiln_abi_device* device, uint64_t handle, uint64_t bytes,
                                 kiln_abi_buffer** buffer);
  kiln_abi_status (*queue_wrap)(kiln_abi_device* device, uint64_t handle, kiln_abi_queue** queue);

  /* Stores whatever the device would store when closed. Called at exit, with its queues idle. */
  void (*device_save)(kiln_abi_device* device);

  /* Since 1.1. Waits as `queue_finish` does, but leaves KILN_ABI_EXECUTION_FAILED for the next one
   * of those. It is for a plugin whose `queue_read` refuses what failed work wrote, so that a
   * blocking transfer does not get the errors of unrelated work. Fallback: `queue_finish`. */
  kiln_abi_status (*queue_settle)(kiln_abi_queue* queue);

  /* Since 1.1, as is the rest. Fallback: none of them. */
  kiln_abi_status (*device_abilities)(kiln_abi_device* device, uint64_t* abilities);

  /* Required for whatever has an image. Fallback for the rest: a copy or transfer for each row. */
  kiln_abi_status (*queue_transfer)(kiln_abi_queue* queue, const kiln_abi_transfer* transfer);

  /* Images: all or none, and `queue_transfer`. The core checks formats and sizes against
   * `image_support`, and fills an image by copying from a buffer. */
  kiln_abi_status (*image_support)(kiln_abi_device* device, uint32_t shape,
                                   const kiln_abi_image_sink* support);
  kiln_abi_status (*image_create)(kiln_abi_device* device, const kiln_abi_image_info* info,
                                  kiln_abi_image** image);
  void (*image_destroy)(kiln_abi_image* image);

  /* Where a variable that `compile` reported lies. The program owns the buffer, which several
   * variables may share. Called at most once for a variable, and one call at a time. */
  kiln_abi_status (*program_variable)(kiln_abi_program* program, const kiln_abi_variable_info* info,
                                      kiln_abi_buffer** buffer, uint64_t* offset);

  /* Since 1.2, as are the next three. `which` is a kiln::DeviceFact; an unknown one is absent. */
  kiln_abi_status (*device_fact)(kiln_abi_device* device, uint32_t which, uint64_t* value);
  /* `queue_mark` without its flush. The core flushes the queue before it does anything with the
   * event but destroy it. Fallback: `queue_mark`. */
  kiln_abi_status (*queue_mark_in_batch)(kiln_abi_queue* queue, kiln_abi_event** event);

  /* Whether the core should pass a transfer of over 4 MiB at `memory`, which is not from
   * `host_allocate`, through memory that is. Fallback: on a discrete GPU, for large ones. */
  kiln_abi_status (*host_wants_staging)(kiln_abi_device* device, const void* memory, uint64_t bytes,
                                        uint32_t* wanted);
  /* `kernel_code` for a binary that no device has loaded. Fallback: empty. */
  kiln_abi_status (*binary_code)(kiln_abi_backend* backend, kiln_abi_text image,
                                 const kiln_abi_kernel_info* kernel,
                                 const kiln_abi_text_sink* code);

  /* Since 1.3, as is the next. Fails as `queue_launch` would for a launch that only the plugin
   * knows to be wrong, and runs nothing. The core asks before it changes more than the values of a
   * recorded launch. Fallback: it gives the launch to a queue from `record_begin`, if there is one.
   */
  kiln_abi_status (*launch_check)(const kiln_abi_launch* launch);
  /* Gives new arguments to a recording's launch number `index`, counting only launches. Its kernel
   * and sizes are as before. Replays that are pending must keep the old arguments, and should not
   * be waited for. No other call takes the recording meanwhile, and after a failure none but
   * `recording_destroy` does. Fallback, for a failure too: the core enqueues that launch again for
   * each replay, between new recordings of the rest. */
  kiln_abi_status (*recording_update)(kiln_abi_recording* recording, uint64_t index,
                                      const kiln_abi_launch* launch);
} kiln_abi_plugin;

/* The one symbol that a plugin exports. The table must live as long as the process. The plugin for
 * the backend NAME is the file kiln-NAME.so. */
__attribute__((visibility("default"))) const kiln_abi_plugin* kiln_plugin_entry(void);

#ifdef __cplusplus
}
#endif

#endif
