// What NVIDIA's hardware does more exactly than Vulkan promises: exp2 is within 2 ULP everywhere.
#include "driver_faults/nvidia.h"
#include "glsl.h"

// 2^(x * (high + low)). The whole part of the exponent goes straight into the result's bits. Where
// it is clamped, the rest grows until the result overflows or underflows as it should.
HELPER float exponential(float x, float high, float low) {
  const float bias = ROUNDER + 127;
  const float biased = __builtin_fminf(__builtin_fmaxf(mad(x, high, bias), bias - 126), bias + 127);
  const float rest = __builtin_fmaf(x, low, __builtin_fmaf(x, high, bias - biased));
  return __glsl_exp2(rest) * as_float(as_uint(biased) << 23);
}

BUILTIN float exp(float x) { return exponential(x, M_LOG2E_F, 0x1.4ae0cp-26f); }
BUILTIN float exp10(float x) { return exponential(x, LOG2_10_F, 0x1.2f346ep-24f); }
BUILTIN float exp2(float x) { return __glsl_exp2(x); }

// Its conversions to and from half keep subnormals, and round to even.
float __kiln_float_from_half(ushort bits) { return __glsl_unpack_half(bits); }

ushort __kiln_half_from_float(float value, Rounding rounding) {
  const ushort nearest = pack_half_unseen(value);
  if (rounding == TO_NEAREST_EVEN) return nearest;
  const float wanted = __builtin_fabsf(value), got = __builtin_fabsf(__glsl_unpack_half(nearest));
  const bool outwards = rounding == (as_int(value) < 0 ? TOWARD_NEGATIVE : TOWARD_POSITIVE);
  return outwards ? nearest + (got < wanted) : nearest - (got > wanted);
}
