// Conversions between binary16 and wider numbers, in integer code that keeps denormals.
#pragma once

__attribute__((weak)) float __kiln_float_from_half(ushort bits) {
  const uint sign = (uint)(bits & 0x8000) << 16, magnitude = bits & 0x7FFF;
  uint wide = (magnitude << 13) + (magnitude >= 0x7C00 ? 0x70000000 : 0x38000000);
  if (magnitude < 0x400) wide = as_uint((float)magnitude * 0x1p-24f);
  return as_float(sign | wide);
}

__attribute__((weak)) ushort __kiln_half_from_float(float value, Rounding rounding) {
  const uint sign = as_uint(value) >> 16 & 0x8000, magnitude = as_uint(value) & 0x7FFFFFFF;
  if (magnitude >= 0x7F800000) return sign | (magnitude == 0x7F800000 ? 0x7C00 : 0x7E00);

  // The result is `significand >> dropped`. A carry out of it lands in the exponent.
  const uint exponent = magnitude >> 23;
  uint significand = min(magnitude, 0x477FFFFFu) - 0x38000000, dropped = 13;
  if (exponent < 113) {
    significand = (magnitude & 0x7FFFFF) | (exponent > 0 ? 0x800000 : 0);
    dropped = min(126 - exponent, 25u);
  }
  const uint lost = (1u << dropped) - 1;
  if (rounding == TO_NEAREST_EVEN) significand += (lost >> 1) + (significand >> dropped & 1);
  if (rounding == (sign ? TOWARD_NEGATIVE : TOWARD_POSITIVE)) significand += lost;
  return sign | significand >> dropped;
}

__attribute__((weak)) ushort __kiln_half_from_double(double value, Rounding rounding) {
  // Rounding to odd first makes the second rounding exact. Below 2^-100 only the sign matters.
  const ulong bits = as_ulong(value), magnitude = bits & LONG_MAX;
  uint narrow = (uint)((magnitude >> 29) - (896UL << 23)) | ((magnitude & 0x1FFFFFFF) != 0);
  if (magnitude < as_ulong(0x1p-100)) narrow = magnitude == 0 ? 0 : as_uint(0x1p-100f);
  if (magnitude > as_ulong(0x1p100)) narrow = as_uint(0x1p100f);
  if (magnitude >= 0x7FFUL << 52) narrow = magnitude == 0x7FFUL << 52 ? 0x7F800000 : 0x7FC00000;
  return __kiln_half_from_float(as_float(narrow | (uint)(bits >> 63) << 31), rounding);
}
