/* The types of elements and values. */
#ifndef KILN_C_TYPE_H
#define KILN_C_TYPE_H

#include <kiln/c/base.h>

#ifdef __cplusplus
extern "C" {
#endif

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

/* A number, a vector or a struct. All zeros is a type that is unknown, whose elements are bytes. */
typedef struct kiln_type_info {
  kiln_type scalar; /* KILN_BYTE for a struct. */
  uint32_t lanes;   /* 1 for a number, 0 for a struct. */
  uint64_t size;    /* Bytes, padding included: 16 for OpenCL C's `float3`. */
} kiln_type_info;

/* A number, or a vector laid out as in OpenCL C. */
KILN_API kiln_status kiln_type_of(kiln_type scalar, uint32_t lanes, kiln_type_info* type);
/* "float", "uint4", "struct of 24 bytes" or "unknown". */
KILN_API kiln_status kiln_type_name(const kiln_type_info* type, char** name);

/* The bits of a KILN_F16, rounded to nearest and ties to even, and their exact value. */
KILN_API uint16_t kiln_half_from_double(double value);
KILN_API float kiln_half_to_float(uint16_t bits);

#ifdef __cplusplus
}
#endif

#endif
