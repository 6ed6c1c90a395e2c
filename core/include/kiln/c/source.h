/* Sources: ordered pieces and how to compile them. Files are read at the build. */
#ifndef KILN_C_SOURCE_H
#define KILN_C_SOURCE_H

#include <kiln/c/base.h>

#ifdef __cplusplus
extern "C" {
#endif

/* What OpenCL C kernels test as they run: accesses and barriers, or races too. */
typedef enum kiln_checks { KILN_CHECKS_NONE, KILN_CHECKS_BOUNDS, KILN_CHECKS_ALL } kiln_checks;

typedef struct kiln_source_piece {
  const char* name; /* The path of a file, or what diagnostics call a string. */
  kiln_bytes text;  /* Empty for a file. */
  int is_file;
} kiln_source_piece;

typedef struct kiln_source_info {
  const char* name;
  const char* language;
  const kiln_source_piece* pieces;
  size_t piece_count;
  kiln_pairs headers;
  kiln_pairs defines;
  kiln_strings include_folders;
  kiln_strings options;
  kiln_strings name_expressions;
  int debug;
  kiln_checks checks;
} kiln_source_info;

/* "none", "bounds" or "all". */
KILN_API kiln_status kiln_checks_name(kiln_checks checks, const char** name);

KILN_API kiln_status kiln_source_create(kiln_source** source);
KILN_API kiln_status kiln_source_copy(const kiln_source* source, kiln_source** copy);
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
/* These two write the number exactly, whatever the locale. */
KILN_API kiln_status kiln_source_add_define_float(kiln_source* source, const char* name,
                                                  float value);
KILN_API kiln_status kiln_source_add_define_double(kiln_source* source, const char* name,
                                                   double value);
KILN_API kiln_status kiln_source_add_option(kiln_source* source, const char* option);
/* Instantiates a CUDA C++ template, such as "scale<float, 4>". */
KILN_API kiln_status kiln_source_add_name_expression(kiln_source* source, const char* expression);
/* Builds with at least these checks. The next wait after a fault is KILN_EXECUTION_FAILED. */
KILN_API kiln_status kiln_source_set_checks(kiln_source* source, kiln_checks checks);
/* Keeps line numbers, so that debuggers and profilers point into the source. */
KILN_API kiln_status kiln_source_set_debug(kiln_source* source, int keep_lines);
/* Names the program in bundles, traces and explanations. Default: from the last piece. */
KILN_API kiln_status kiln_source_set_name(kiln_source* source, const char* name);
/* An extension, such as "cl" or "cu". Default: that of the last piece that is not a header. */
KILN_API kiln_status kiln_source_set_language(kiln_source* source, const char* language);
KILN_API kiln_status kiln_source_describe(const kiln_source* source, kiln_source_info** info);
/* The files that a build would read now. */
KILN_API kiln_status kiln_source_files(const kiln_source* source, kiln_strings** files);
/* The same program as one string, which reads no file. See kiln/units.hpp, for the next too. */
KILN_API kiln_status kiln_source_self_contained(const kiln_device* device,
                                                const kiln_source* source, kiln_source** whole);
/* Compiles one unit of OpenCL C, and keeps nothing. */
KILN_API kiln_status kiln_source_check_unit(const kiln_device* device, const kiln_source* unit,
                                            char** warnings);
KILN_API void kiln_source_release(kiln_source* source);

#ifdef __cplusplus
}
#endif

#endif
