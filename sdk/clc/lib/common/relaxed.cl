// Used under -cl-fast-relaxed-math and -cl-unsafe-math-optimizations, whose error bounds the
// hardware meets.
#include "primitives.h"

#include "common/types.h"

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
NATIVE(rsqrt)

BUILTIN float powr(float x, float y) { return native_powr(x, y); }

BUILTIN float pow(float x, float y) {
  const float magnitude = y == 0 ? 1 : native_powr(fabs(x), y);
  if (x >= 0) return magnitude;
  if (y != trunc(y)) return NAN;
  return y * 0.5f == trunc(y * 0.5f) ? magnitude : -magnitude;
}

#define SINCOS(space, T)                   \
  BUILTIN T sincos(T x, space T* cosine) { \
    *cosine = native_cos(x);               \
    return native_sin(x);                  \
  }
EACH_WRITABLE_SPACE(SINCOS, float)
