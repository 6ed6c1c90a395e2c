// Sub-group functions that every lane calls together. The includer first defines `from_lane` and
// `from_partner` (the lane whose number differs by a mask) for every scalar type.
#pragma once

#include "group.h"

#define ADD(a, b) ((a) + (b))

#define COLLECTIVE(name, combine, T, identity)                                                \
  BUILTIN T sub_group_scan_inclusive_##name(T x) {                                            \
    const uint lane = __kiln_sub_group_lane();                                                \
    for (uint step = 1; step < __kiln_sub_group_width(); step *= 2) {                         \
      const T before = from_lane(x, (lane - step) % __kiln_sub_group_width());                \
      if (lane >= step) x = combine(before, x);                                               \
    }                                                                                         \
    return x;                                                                                 \
  }                                                                                           \
  BUILTIN T sub_group_scan_exclusive_##name(T x) {                                            \
    const uint lane = __kiln_sub_group_lane();                                                \
    const T before =                                                                          \
        from_lane(sub_group_scan_inclusive_##name(x), (lane - 1) % __kiln_sub_group_width()); \
    return lane == 0 ? (T)(identity) : before;                                                \
  }                                                                                           \
  BUILTIN T sub_group_reduce_##name(T x) {                                                    \
    const uint size = items_in_sub_group();                                                   \
    if (size != __kiln_sub_group_width()) {                                                   \
      return from_lane(sub_group_scan_inclusive_##name(x), size - 1);                         \
    }                                                                                         \
    for (uint step = 1; step < __kiln_sub_group_width(); step *= 2) {                         \
      x = combine(x, from_partner(x, step));                                                  \
    }                                                                                         \
    return x;                                                                                 \
  }

#define COLLECTIVES(T, smallest, largest)                                      \
  BUILTIN T sub_group_broadcast(T x, uint lane) { return from_lane(x, lane); } \
  COLLECTIVE(add, ADD, T, 0)                                                   \
  COLLECTIVE(min, min, T, largest)                                             \
  COLLECTIVE(max, max, T, smallest)

COLLECTIVES(int, INT_MIN, INT_MAX)
COLLECTIVES(uint, 0, UINT_MAX)
COLLECTIVES(long, LONG_MIN, LONG_MAX)
COLLECTIVES(ulong, 0, ULONG_MAX)
COLLECTIVES(float, -INFINITY, INFINITY)
COLLECTIVES(double, -INFINITY, INFINITY)
