// Built-ins that avoid faults of NVIDIA 580's compiler.
#pragma once

#include "vulkan/glsl.h"

// It fails on some uses of the common library's directed conversions, which
// convert back and compare. These drop the bits that do not fit, and step outwards if they must.
#define DIRECTED(Real, Bits, DIGITS, From, Unsigned, mode, outwards)              \
  BUILTIN Real convert_##Real##mode(From x) {                                     \
    const bool negative = x < (From)0;                                            \
    const Unsigned magnitude = abs(x);                                            \
    const uint dropped = 8 * sizeof(From) - clz(magnitude >> DIGITS);             \
    const Unsigned kept = magnitude >> dropped << dropped;                        \
    const Bits bits = as_##Bits((Real)kept) + ((outwards) & (kept != magnitude)); \
    return as_##Real(bits | (Bits)negative << (8 * sizeof(Real) - 1));            \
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

// It takes a float that is packed and unpacked again to be unchanged, if it sees both.
HELPER uint pack_half_unseen(float value) { return __glsl_pack_half(value) ^ __glsl_opaque_zero(); }
