// Arithmetic built-ins that are one instruction, or one line over another built-in. libclc's own
// have their callees inlined, and so would miss a target's faster or more exact version.
#pragma once

#include "types.h"

#define INSTRUCTION_1(name, T) \
  BUILTIN T name(T x) { return __builtin_elementwise_##name(x); }
#define REAL_INSTRUCTIONS(T)                                                    \
  INSTRUCTION_1(sqrt, T)                                                        \
  INSTRUCTION_1(floor, T)                                                       \
  INSTRUCTION_1(ceil, T)                                                        \
  INSTRUCTION_1(trunc, T)                                                       \
  INSTRUCTION_1(rint, T)                                                        \
  BUILTIN T fabs(T x) { return __builtin_elementwise_abs(x); }                  \
  BUILTIN T copysign(T x, T y) { return __builtin_elementwise_copysign(x, y); } \
  BUILTIN T fmin(T x, T y) { return __builtin_elementwise_min(x, y); }          \
  BUILTIN T fmax(T x, T y) { return __builtin_elementwise_max(x, y); }          \
  BUILTIN T fma(T a, T b, T c) { return __builtin_elementwise_fma(a, b, c); }   \
  BUILTIN T mad(T a, T b, T c) { _Pragma("OPENCL FP_CONTRACT ON") return a * b + c; }
EACH_REAL(REAL_INSTRUCTIONS)

#define SINCOS(space, T)                   \
  BUILTIN T sincos(T x, space T* cosine) { \
    *cosine = cos(x);                      \
    return sin(x);                         \
  }
#define REAL_COMPOSITES(T)                                                  \
  BUILTIN T rsqrt(T x) { return 1 / sqrt(x); }                              \
  BUILTIN T min(T x, T y) { return fmin(x, y); }                            \
  BUILTIN T max(T x, T y) { return fmax(x, y); }                            \
  BUILTIN T clamp(T x, T low, T high) { return fmin(fmax(x, low), high); }  \
  BUILTIN T round(T x) {                                                    \
    const T whole = trunc(x);                                               \
    return copysign(fabs(whole) + (fabs(x - whole) >= (T)0.5f ? 1 : 0), x); \
  }                                                                         \
  EACH_WRITABLE_SPACE(SINCOS, T)
EACH_REAL(REAL_COMPOSITES)

#define INTEGER_ORDER(T)                                                 \
  BUILTIN T min(T x, T y) { return x < y ? x : y; }                      \
  BUILTIN T max(T x, T y) { return x > y ? x : y; }                      \
  BUILTIN T clamp(T x, T low, T high) { return min(max(x, low), high); } \
  BUILTIN T mad_hi(T a, T b, T c) { return (T)((ulong)mul_hi(a, b) + (ulong)c); }
EACH_INTEGER(INTEGER_ORDER)

// Operands beyond 24 bits give an implementation-defined result, and a full product is fastest.
#define PRODUCTS_24(T)                                    \
  BUILTIN T mul24(T a, T b) { return (uint)a * (uint)b; } \
  BUILTIN T mad24(T a, T b, T c) { return (uint)a * (uint)b + (uint)c; }
PRODUCTS_24(int)
PRODUCTS_24(uint)

// A target overrides the native_ forms. The half_ forms have error bounds, which those need not
// meet.
#define LOOSE_1(name)                                      \
  BUILTIN float native_##name(float x) { return name(x); } \
  BUILTIN float half_##name(float x) { return name(x); }
LOOSE_1(sin)
LOOSE_1(cos)
LOOSE_1(tan)
LOOSE_1(exp)
LOOSE_1(exp2)
LOOSE_1(exp10)
LOOSE_1(log)
LOOSE_1(log2)
LOOSE_1(log10)
LOOSE_1(sqrt)
LOOSE_1(rsqrt)
BUILTIN float native_powr(float x, float y) { return native_exp2(y * native_log2(x)); }
BUILTIN float native_divide(float x, float y) { return x / y; }
BUILTIN float native_recip(float x) { return 1 / x; }
BUILTIN float half_powr(float x, float y) { return powr(x, y); }
BUILTIN float half_divide(float x, float y) { return x / y; }
BUILTIN float half_recip(float x) { return 1 / x; }

// The sum of squares needs scaling only near the ends of the range.
#define LENGTHS(T, Vector, small, large)                                      \
  BUILTIN T length(Vector p) {                                                \
    const T squares = dot(p, p);                                              \
    if (squares >= small && squares < (T)INFINITY) return sqrt(squares);      \
    const T scale = squares < small ? large : 1 / large;                      \
    return sqrt(dot(p * scale, p * scale)) * (1 / scale);                     \
  }                                                                           \
  BUILTIN T distance(Vector p, Vector q) { return length(p - q); }            \
  BUILTIN Vector normalize(Vector p) {                                        \
    const T squares = dot(p, p);                                              \
    if (squares >= small && squares < (T)INFINITY) return p * rsqrt(squares); \
    if (all(p == 0)) return p;                                                \
    if (any(isinf(p)) && squares == squares)                                  \
      p = copysign(isinf(p) ? (Vector)1 : (Vector)0, p);                      \
    else                                                                      \
      p *= squares < small ? large : 1 / large;                               \
    return p * rsqrt(dot(p, p));                                              \
  }
#define GEOMETRY(N)                                                                  \
  LENGTHS(float, float##N, 0x1p-100f, 0x1p90f)                                       \
  LENGTHS(double, double##N, 0x1p-960, 0x1p600)                                      \
  BUILTIN float fast_length(float##N p) { return sqrt(dot(p, p)); }                  \
  BUILTIN float fast_distance(float##N p, float##N q) { return fast_length(p - q); } \
  BUILTIN float##N fast_normalize(float##N p) {                                      \
    const float squares = dot(p, p);                                                 \
    return squares == 0 ? p : p * rsqrt(squares);                                    \
  }
GEOMETRY(2)
GEOMETRY(3)
GEOMETRY(4)
