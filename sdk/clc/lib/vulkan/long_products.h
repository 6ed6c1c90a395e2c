// The high word of a 64-bit product, in four multiply-adds of which none can overflow.
#pragma once

HELPER ulong wide_mad(uint a, uint b, ulong sum) { return (ulong)a * b + sum; }

ulong __kiln_mul_hi(ulong a, ulong b) {
  const ulong first = wide_mad(a >> 32, b, wide_mad(a, b, 0) >> 32);
  const ulong second = wide_mad(a, b >> 32, (uint)first);
  return wide_mad(a >> 32, b >> 32, first >> 32) + (second >> 32);
}

BUILTIN ulong mul_hi(ulong a, ulong b) { return __kiln_mul_hi(a, b); }
BUILTIN long mul_hi(long a, long b) { return __kiln_mul_hi(a, b) - (a >> 63 & b) - (b >> 63 & a); }
