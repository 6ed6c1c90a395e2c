/* Compiling ahead of time. */
#ifndef KILN_C_BUNDLE_H
#define KILN_C_BUNDLE_H

#include <kiln/c/program.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct kiln_bundled_program {
  const char* name;
  const char* language;
  kiln_pairs defines;   /* In order of name. */
  kiln_strings targets; /* "cuda:sm_90" */
  kiln_strings kernels;
} kiln_bundled_program;

typedef struct kiln_bundled_programs {
  const kiln_bundled_program* items;
  size_t count;
} kiln_bundled_programs;

/* Like a library, a bundle is code: load only those that you trust. */
KILN_API kiln_status kiln_bundle_create(kiln_bundle** bundle);
KILN_API kiln_status kiln_bundle_load(const char* file, kiln_bundle** bundle);
KILN_API kiln_status kiln_bundle_from_bytes(const void* bytes, size_t size, kiln_bundle** bundle);
KILN_API kiln_status kiln_bundle_copy(const kiln_bundle* bundle, kiln_bundle** copy);
KILN_API kiln_status kiln_bundle_add(kiln_bundle* bundle, const kiln_source* source,
                                     const kiln_device* device);
/* `target` needs no device ("cuda:sm_90", "spirv"), or else selects one ("opencl", "gpu"). */
KILN_API kiln_status kiln_bundle_add_for_target(kiln_bundle* bundle, const kiln_source* source,
                                                const char* target);
KILN_API kiln_status kiln_bundle_bytes(const kiln_bundle* bundle, kiln_bytes** bytes);
/* Replaces `file` atomically. */
KILN_API kiln_status kiln_bundle_save(const kiln_bundle* bundle, const char* file);
KILN_API kiln_status kiln_bundle_programs(const kiln_bundle* bundle,
                                          kiln_bundled_programs** programs);
/* Loads the binary that suits the device best, or else builds the bundled source. */
KILN_API kiln_status kiln_bundle_build(const kiln_bundle* bundle, const kiln_device* device,
                                       const kiln_source* source, kiln_program** program);
KILN_API kiln_status kiln_bundle_build_by_name(const kiln_bundle* bundle, const kiln_device* device,
                                               const char* name, const kiln_pair* defines,
                                               size_t define_count, kiln_program** program);
KILN_API void kiln_bundle_release(kiln_bundle* bundle);

typedef struct kiln_target_kernel {
  const char* name;
  const kiln_parameter* parameters;
  size_t parameter_count;
  uint64_t local_memory;
  kiln_bytes code;
} kiln_target_kernel;

/* A program for a device that need not be present, to look at. */
typedef struct kiln_target_program {
  const char* name;
  const char* target; /* "cuda:sm_90" */
  kiln_origin origin;
  const char* log;
  kiln_strings explanation;
  kiln_strings variable_names;
  const kiln_target_kernel* kernels; /* In order of ID. */
  size_t kernel_count;
} kiln_target_program;

/* KILN_NOT_FOUND if `target` selects a present device, and so names no target. */
KILN_API kiln_status kiln_target_program_build(const kiln_source* source, const char* target,
                                               kiln_target_program** program);

#ifdef __cplusplus
}
#endif

#endif
