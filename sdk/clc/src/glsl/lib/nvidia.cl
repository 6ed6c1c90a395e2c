// What NVIDIA's hardware does more exactly than Vulkan promises: exp2 is within 2 ULP everywhere,
// and conversions to and from half keep subnormals and round to even.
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

// The driver's compiler fails on some uses of the common library's directed conversions, which
// convert back and compare. These drop the bits that do not fit, and step outwards if they must.
#define DIRECTED(Real, Bits, DIGITS, From, Unsigned, mode, outwards)                  \
  BUILTIN Real convert_##Real##mode(From x) {                                         \
    const bool negative = x < (From)0;                                                \
    const Unsigned magnitude = abs(x);                                                \
    const uint dropped = 8 * sizeof(From) - clz(magnitude >> DIGITS);                 \
    const Unsigned kept = magnitude >> dropped << dropped;                            \
    const Bits bits = as_##Bits((Real)kept) + ((outwards) & (kept != magnitude));     \
    return as_##Real(bits | (Bits)negative << (8 * sizeof(Real) - 1));                \
  }
#define EACH_DIRECTION(Real, Bits, DIGITS, From, Unsigned)      \
  DIRECTED(Real, Bits, DIGITS, From, Unsigned, _rtz, false)     \
  DIRECTED(Real, Bits, DIGITS, From, Unsigned, _rtp, !negative) \
  DIRECTED(Real, Bits, DIGITS, From, Unsigned, _rtn, negative)
EACH_DIRECTION(float, uint, 24, int, uint)
EACH_DIRECTION(float, uint, 24, uint, uint)
EACH_DIRECTION(float, uint, 24, long, ulong)
EACH_DIRECTION(float, uint, 24, ulong, ulong)
EACH_DIRECTION(double, ulong, 53, long, ulong)
EACH_DIRECTION(double, ulong, 53, ulong, ulong)

float __kiln_float_from_half(ushort bits) { return __glsl_unpack_half(bits); }

ushort __kiln_half_from_float(float value, Rounding rounding) {
  // The driver takes a float that is packed and unpacked again to be unchanged, if it sees both.
  const ushort nearest = __glsl_pack_half(value) ^ __glsl_opaque_zero();
  if (rounding == TO_NEAREST_EVEN) return nearest;
  const float wanted = __builtin_fabsf(value), got = __builtin_fabsf(__glsl_unpack_half(nearest));
  const bool outwards = rounding == (as_int(value) < 0 ? TOWARD_NEGATIVE : TOWARD_POSITIVE);
  return outwards ? nearest + (got < wanted) : nearest - (got > wanted);
}
