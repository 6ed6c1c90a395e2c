/* Programs and kernels. */
#ifndef KILN_C_PROGRAM_H
#define KILN_C_PROGRAM_H

#include <kiln/c/source.h>
#include <kiln/c/type.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum kiln_origin {
  KILN_ORIGIN_COMPILED,
  KILN_ORIGIN_DISK,
  KILN_ORIGIN_MEMORY,
  KILN_ORIGIN_BUNDLE
} kiln_origin;

/* "compiled", "disk", "memory" or "bundle". */
KILN_API kiln_status kiln_origin_name(kiln_origin origin, const char** name);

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
/* Builds on all cores, into `count` handles. If any build fails, it gives none. */
KILN_API kiln_status kiln_program_build_all(const kiln_device* device,
                                            const kiln_source* const* sources, size_t count,
                                            kiln_program** programs);
/* Builds one program from several units of OpenCL C, on CUDA and Vulkan. */
KILN_API kiln_status kiln_program_link(const kiln_device* device, const kiln_source* const* units,
                                       size_t count, kiln_program** program);
KILN_API kiln_status kiln_program_name(const kiln_program* program, const char** name);
KILN_API kiln_status kiln_program_device(const kiln_program* program, kiln_device** device);
/* Why the build missed the caches: a line for each difference from the previous one. */
KILN_API kiln_status kiln_program_explanation(const kiln_program* program, kiln_strings** lines);
KILN_API kiln_status kiln_program_origin(const kiln_program* program, kiln_origin* origin);
/* The checks that its kernels make, which are none where Kiln cannot add them. */
KILN_API kiln_status kiln_program_checks(const kiln_program* program, kiln_checks* checks);
/* The compiler's warnings. */
KILN_API kiln_status kiln_program_log(const kiln_program* program, const char** log);
KILN_API kiln_status kiln_program_kernel_count(const kiln_program* program, size_t* count);
KILN_API kiln_status kiln_program_kernel_by_name(const kiln_program* program, const char* name,
                                                 kiln_kernel** kernel);
/* IDs run from 0 in the byte order of the names. */
KILN_API kiln_status kiln_program_kernel_by_id(const kiln_program* program, size_t id,
                                               kiln_kernel** kernel);
/* A program's variables, in the byte order of their names; see `kiln::Program::variable`. `type` is
 * that of the variable's numbers, or KILN_BYTE. */
KILN_API kiln_status kiln_program_variable_count(const kiln_program* program, size_t* count);
KILN_API kiln_status kiln_program_variable_name(const kiln_program* program, size_t index,
                                                const char** name);
KILN_API kiln_status kiln_program_variable(const kiln_program* program, const char* name,
                                           kiln_type type, kiln_buffer** buffer);
KILN_API kiln_status kiln_program_variable_type(const kiln_program* program, const char* name,
                                                kiln_type_info* type);
KILN_API void kiln_program_release(kiln_program* program);

/* A build on a pool of threads. */
KILN_API kiln_status kiln_build_start(const kiln_device* device, const kiln_source* source,
                                      kiln_build** build);
/* Waits for at most `seconds`, which may be 0. A build that has failed is done. */
KILN_API kiln_status kiln_build_done(const kiln_build* build, double seconds, int* done);
/* Each call gives a new handle, or the build's failure. */
KILN_API kiln_status kiln_build_wait(const kiln_build* build, kiln_program** program);
/* Neither waits nor stops the build. */
KILN_API void kiln_build_release(kiln_build* build);

/* kiln/parameter.hpp describes each of these four. */
typedef enum kiln_parameter_kind {
  KILN_PARAMETER_VALUE,
  KILN_PARAMETER_BUFFER,
  KILN_PARAMETER_LOCAL,
  KILN_PARAMETER_OPAQUE,
  KILN_PARAMETER_IMAGE,
  KILN_PARAMETER_SAMPLER
} kiln_parameter_kind;

typedef enum kiln_qualifier {
  KILN_QUALIFIER_CONSTANT_MEMORY,
  KILN_QUALIFIER_CONST,
  KILN_QUALIFIER_VOLATILE,
  KILN_QUALIFIER_RESTRICT
} kiln_qualifier;

typedef struct kiln_parameter {
  const char* name;
  const char* type_name;
  kiln_parameter_kind kind;
  kiln_type_info type; /* Of the value, or of what a pointer points to. */
} kiln_parameter;

typedef struct kiln_struct_field {
  const char* name;
  kiln_type_info type;
  uint64_t offset;
  uint64_t count;
  uint32_t depth;
} kiln_struct_field;

typedef struct kiln_struct_fields {
  const kiln_struct_field* items;
  size_t count;
} kiln_struct_fields;

KILN_API kiln_status kiln_kernel_name(const kiln_kernel* kernel, const char** name);
KILN_API kiln_status kiln_kernel_id(const kiln_kernel* kernel, size_t* id);
KILN_API kiln_status kiln_kernel_parameter_count(const kiln_kernel* kernel, size_t* count);
/* Its strings belong to the kernel. */
KILN_API kiln_status kiln_kernel_parameter(const kiln_kernel* kernel, size_t index,
                                           kiln_parameter* parameter);
/* The members of the struct that a parameter is or points to, where they are known. */
KILN_API kiln_status kiln_kernel_fields(const kiln_kernel* kernel, size_t index,
                                        kiln_struct_fields** fields);
/* Either string is empty where the language hides it. */
KILN_API kiln_status kiln_kernel_parameter_name(const kiln_kernel* kernel, size_t index,
                                                const char** name);
KILN_API kiln_status kiln_kernel_parameter_type(const kiln_kernel* kernel, size_t index,
                                                const char** type);
KILN_API kiln_status kiln_kernel_max_group_size(const kiln_kernel* kernel, uint32_t* size);
/* Zeros unless the source fixes it. */
KILN_API kiln_status kiln_kernel_required_group_size(const kiln_kernel* kernel, uint32_t size[3]);
/* The group-local memory that the kernel declares. */
KILN_API kiln_status kiln_kernel_local_memory(const kiln_kernel* kernel, uint64_t* bytes);
/* These four need OpenCL C that was built with "-cl-kernel-arg-info". See `kiln::Kernel`. */
KILN_API kiln_status kiln_kernel_declared_type(const kiln_kernel* kernel, size_t index,
                                               char** type);
KILN_API kiln_status kiln_kernel_has_qualifier(const kiln_kernel* kernel, size_t index,
                                               kiln_qualifier qualifier, int* has);
KILN_API kiln_status kiln_kernel_attributes(const kiln_kernel* kernel, char** attributes);
KILN_API kiln_status kiln_kernel_private_memory(const kiln_kernel* kernel, uint64_t* bytes);
/* PTX, SPIR-V disassembly or the OpenCL driver's binary. A zero byte follows it, which the size
 * does not count. */
KILN_API kiln_status kiln_kernel_code(const kiln_kernel* kernel, const char** code);
KILN_API kiln_status kiln_kernel_code_size(const kiln_kernel* kernel, size_t* size);
KILN_API void kiln_kernel_release(kiln_kernel* kernel);

#ifdef __cplusplus
}
#endif

#endif
