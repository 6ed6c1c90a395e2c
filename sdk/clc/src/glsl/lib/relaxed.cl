// Under -cl-fast-relaxed-math, GLSL's own functions are inside OpenCL's bounds.
#include "glsl.h"

#define NATIVE(name) \
  BUILTIN float name(float x) { return native_##name(x); }
NATIVE(sin)
NATIVE(cos)
NATIVE(tan)
NATIVE(exp)
NATIVE(exp2)
NATIVE(exp10)
NATIVE(log)
NATIVE(log2)

#define SINCOS(SPACE)                                  \
  BUILTIN float sincos(float x, SPACE float* cosine) { \
    *cosine = __glsl_cos(x);                           \
    return __glsl_sin(x);                              \
  }
SINCOS(private)
SINCOS(local)
SINCOS(global)

BUILTIN float powr(float x, float y) { return native_powr(x, y); }

BUILTIN float pow(float x, float y) {
  const float magnitude = y == 0.0f ? 1.0f : native_powr(__builtin_fabsf(x), y);
  const bool odd = __builtin_truncf(0.5f * y) != 0.5f * y;
  return x < 0.0f && odd ? -magnitude : magnitude;
}
