// erf, erfc and tanh of floats.
#pragma once

#include "glsl.h"

// For x >= 0. It is exp(-x^2) times a function that is smooth in 2 / (x + 2).
HELPER float upper_tail(float x) {
  x = x > 10.125f ? 10.125f : x;  // Beyond this the result is zero.
  const float t = __glsl_divide(2.0f, x + 2.0f), s = t - 0.5f;
  float p = mad(mad(-0x1.e6af04p-5f, s, 0x1.8ced06p-5f), s, 0x1.86e502p-4f);
  p = mad(mad(mad(p, s, -0x1.a607bep-4f), s, -0x1.600354p-3f), s, 0x1.2a7baap-3f);
  p = mad(mad(mad(p, s, 0x1.1e2d6p-1f), s, 0x1.5fd38ep-1f), s, 0x1.058672p-1f);
  const float square = x * x, smooth = p * t;
  return exp(-square) * mad(smooth, __builtin_fmaf(-x, x, square), smooth);
}

BUILTIN float erfc(float x) {
  const float tail = upper_tail(__builtin_fabsf(x));
  return x < 0.0f ? 2.0f - tail : tail;
}

BUILTIN float erf(float x) {
  const float z = x * x;
  float p = mad(mad(-0x1.21599ap-11f, z, 0x1.408cbp-8f), z, -0x1.b5496p-6f);
  p = mad(mad(mad(p, z, 0x1.ce01d6p-4f), z, -0x1.81263ep-2f), z, 0x1.20dd74p+0f);
  return z < 1.0f ? p * x : flip(1.0f - upper_tail(__builtin_fabsf(x)), as_uint(x));
}

BUILTIN float tanh(float x) {
  const float size = __builtin_fabsf(x), z = x * x;
  float p = mad(mad(-0x1.72d5fcp-8f, z, 0x1.51813ap-6f), z, -0x1.b82494p-5f);
  p = mad(mad(p, z, 0x1.11067ep-3f), z, -0x1.55553p-2f);
  const float far = 1.0f - __glsl_divide(2.0f, exp2(size * (2.0f * M_LOG2E_F)) + 1.0f);
  return flip(z < 0.4f ? mad(p * z, size, size) : far, as_uint(x));
}
