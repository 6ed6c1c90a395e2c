// sin, cos and sincos of floats.
#pragma once

#include "glsl.h"

// libclc's reduction of any finite x >= 0. Returns the quadrant.
int __clc_argReductionLargeS(float* high, float* low, float x);

// An angle as a number of quarter turns and a rest within about pi/4 of zero.
typedef struct {
  float rest;
  uint quadrant;
} Angle;

// `x` is not negative.
HELPER Angle reduce(float x) {
  const float rounded = mad(x, M_2_PI_F, ROUNDER);
  const float turns = rounded - ROUNDER;
  float rest = __builtin_fmaf(turns, -0x1.921fb6p+0f, x);
  rest = __builtin_fmaf(turns, 0x1.777a5cp-25f, rest);
  Angle angle = {__builtin_fmaf(turns, 0x1.ee59dap-50f, rest), as_uint(rounded)};
  if (__builtin_expect(x > 0x1p16f, 0)) {
    float high, low;
    angle.quadrant = __clc_argReductionLargeS(&high, &low, x);
    angle.rest = mad(x, 0.0f, high);  // NaN for infinity.
  }
  return angle;
}

HELPER float sine_near_zero(float x) {
  const float z = x * x;
  return mad(mad(mad(-0x1.991beep-13f, z, 0x1.1106c6p-7f), z, -0x1.555544p-3f), z * x, x);
}

HELPER float cosine_near_zero(float x) {
  const float z = x * x;
  const float tail = mad(mad(0x1.99dd82p-16f, z, -0x1.6c0c12p-10f), z, 0x1.55554ap-5f);
  return mad(mad(tail, z, -0.5f), z, 1.0f);
}

HELPER float sine(float rest, uint quadrant) {
  const float even = sine_near_zero(rest), odd = cosine_near_zero(rest);
  return flip(quadrant & 1 ? odd : even, quadrant << 30);
}

BUILTIN float sin(float x) {
  const Angle angle = reduce(__builtin_fabsf(x));
  return flip(sine(angle.rest, angle.quadrant), as_uint(x));
}

BUILTIN float cos(float x) {
  const Angle angle = reduce(__builtin_fabsf(x));
  return sine(angle.rest, angle.quadrant + 1);
}

#define SINCOS(SPACE)                                          \
  BUILTIN float sincos(float x, SPACE float* cosine) {         \
    const Angle angle = reduce(__builtin_fabsf(x));            \
    *cosine = sine(angle.rest, angle.quadrant + 1);            \
    return flip(sine(angle.rest, angle.quadrant), as_uint(x)); \
  }
SINCOS(private)
SINCOS(local)
SINCOS(global)
