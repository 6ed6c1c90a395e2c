// Built-ins for every Vulkan device: the native_ functions, and the commonest float functions in
// forms that need no tables and, for ordinary arguments, no branches.
#include "glsl.h"

BUILTIN float native_sin(float x) { return __glsl_sin(x); }
BUILTIN float native_cos(float x) { return __glsl_cos(x); }
BUILTIN float native_tan(float x) { return __glsl_divide(__glsl_sin(x), __glsl_cos(x)); }
BUILTIN float native_exp(float x) { return __glsl_exp2(x * M_LOG2E_F); }
BUILTIN float native_exp2(float x) { return __glsl_exp2(x); }
BUILTIN float native_exp10(float x) { return __glsl_exp2(x * LOG2_10_F); }
BUILTIN float native_log(float x) { return __glsl_log2(x) * M_LN2_F; }
BUILTIN float native_log2(float x) { return __glsl_log2(x); }
BUILTIN float native_log10(float x) { return __glsl_log2(x) * LOG10_2_F; }
BUILTIN float native_powr(float x, float y) { return __glsl_exp2(y * __glsl_log2(x)); }
BUILTIN float native_sqrt(float x) { return __glsl_sqrt(x); }
BUILTIN float native_rsqrt(float x) { return __glsl_inversesqrt(x); }
BUILTIN float native_divide(float a, float b) { return __glsl_divide(a, b); }
BUILTIN float native_recip(float x) { return __glsl_divide(1.0f, x); }

// Vulkan and OpenCL both allow 2 ULP.
BUILTIN float rsqrt(float x) { return __glsl_inversesqrt(x); }

uint __kiln_sub_group_exchange(uint value, uint mask);
uint __kiln_sub_group_shuffle_xor(uint value, uint mask) {
  return __kiln_sub_group_exchange(value, mask);
}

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

// The polynomials here are minimax fits of the relative error over the reduced ranges.
HELPER float sine_near_zero(float x) {
  const float z = x * x;
  return mad(mad(mad(-0x1.991beep-13f, z, 0x1.1106c6p-7f), z, -0x1.555544p-3f), z * x, x);
}

HELPER float cosine_near_zero(float x) {
  const float z = x * x;
  const float tail = mad(mad(0x1.99dd82p-16f, z, -0x1.6c0c12p-10f), z, 0x1.55554ap-5f);
  return mad(mad(tail, z, -0.5f), z, 1.0f);
}

// Flips the sign of `x` if the top bit of `bits` is set.
HELPER float flip(float x, uint bits) { return as_float(as_uint(x) ^ (bits & 0x80000000u)); }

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

#define SINCOS(SPACE)                                                  \
  BUILTIN float sincos(float x, SPACE float* cosine) {                 \
    const Angle angle = reduce(__builtin_fabsf(x));                    \
    *cosine = sine(angle.rest, angle.quadrant + 1);                    \
    return flip(sine(angle.rest, angle.quadrant), as_uint(x));         \
  }
SINCOS(private)
SINCOS(local)
SINCOS(global)

// log(x) * `scale`, where `scale_of_two` is that product for x = 2.
HELPER float logarithm(float x, float scale, float scale_of_two) {
  // x is 2^exponent * (1 + f), with f within a third of zero.
  const bool tiny = x < FLT_MIN;
  const float normal = tiny ? x * 0x1p23f : x;
  const int shift = (as_uint(normal) - 0x3f2aaaabu) & 0xff800000u;
  const float exponent = mad((float)shift, 0x1p-23f, tiny ? -23.0f : 0.0f);
  const float f = as_float(as_uint(normal) - shift) - 1.0f;
  float p = mad(-0x1.07f7d8p-3f, f, 0x1.1e73ap-3f);
  p = mad(mad(mad(p, f, -0x1.f317dep-4f), f, 0x1.1ed424p-3f), f, -0x1.559d8ap-3f);
  p = mad(mad(mad(p, f, 0x1.99d05ep-3f), f, -0x1.fffef2p-3f), f, 0x1.555506p-2f);
  p = mad(p, f, -0.5f) * f;
  const float rest = scale == 1.0f ? mad(p, f, f) : __builtin_fmaf(f, scale, p * f * scale);
  const float result = mad(exponent, scale_of_two, rest);
  const float special = x == 0.0f ? -INFINITY : x > 0.0f ? INFINITY : NAN;
  return as_uint(normal) - 0x00800000u < 0x7f000000u ? result : special;
}

BUILTIN float log(float x) { return logarithm(x, 1.0f, M_LN2_F); }
BUILTIN float log2(float x) { return logarithm(x, M_LOG2E_F, 1.0f); }
