// vload and vstore, for every type and for half storage.
#pragma once

#include "types.h"

#define EACH_WHOLE_WIDTH(X, ...) \
  X(2, __VA_ARGS__) X(4, __VA_ARGS__) X(8, __VA_ARGS__) X(16, __VA_ARGS__)

// The compiler widens these accesses where it can prove more than the element's alignment.
#define UNALIGNED(N, T) typedef T##N __attribute__((aligned(sizeof(T)))) unaligned_##T##N;
#define LOAD(N, space, T)                                         \
  BUILTIN T##N vload##N(size_t index, const space T* address) {   \
    return *(const space unaligned_##T##N*)(address + index * N); \
  }
#define STORE(N, space, T)                                             \
  BUILTIN void vstore##N(T##N value, size_t index, space T* address) { \
    *(space unaligned_##T##N*)(address + index * N) = value;           \
  }
#define LOADS(space, T)                                       \
  EACH_WHOLE_WIDTH(LOAD, space, T)                            \
  BUILTIN T##3 vload3(size_t index, const space T* address) { \
    address += index * 3;                                     \
    return (T##3)(address[0], address[1], address[2]);        \
  }
#define STORES(space, T)                                             \
  EACH_WHOLE_WIDTH(STORE, space, T)                                  \
  BUILTIN void vstore3(T##3 value, size_t index, space T* address) { \
    address += index * 3;                                            \
    address[0] = value.x;                                            \
    address[1] = value.y;                                            \
    address[2] = value.z;                                            \
  }
#define VECTOR_ACCESSES(T) \
  EACH_WHOLE_WIDTH(UNALIGNED, T) EACH_SPACE(LOADS, T) EACH_WRITABLE_SPACE(STORES, T)
EACH_SCALAR(VECTOR_ACCESSES)

HELPER float widen(ushort bits) { return __kiln_float_from_half(bits); }
HELPER ushort narrow(float x, Rounding rounding) { return __kiln_half_from_float(x, rounding); }
HELPER ushort narrow(double x, Rounding rounding) { return __kiln_half_from_double(x, rounding); }

#define NARROW(N, T, first, second)                                            \
  HELPER ushort##N narrow(T##N x, Rounding rounding) {                         \
    return (ushort##N)(narrow(x.first, rounding), narrow(x.second, rounding)); \
  }
#define HALF_VECTOR(N, first, second)                                                        \
  HELPER float##N widen(ushort##N x) { return (float##N)(widen(x.first), widen(x.second)); } \
  NARROW(N, float, first, second)                                                            \
  NARROW(N, double, first, second)
HALF_VECTOR(2, lo, hi)
HALF_VECTOR(3, xy, z)
HALF_VECTOR(4, lo, hi)
HALF_VECTOR(8, lo, hi)
HALF_VECTOR(16, lo, hi)

#define LOAD_HALF(N, space)                                                  \
  BUILTIN float##N vload_half##N(size_t index, const space half* address) {  \
    return widen(vload##N(index, (const space ushort*)address));             \
  }                                                                          \
  BUILTIN float##N vloada_half##N(size_t index, const space half* address) { \
    return widen(((const space ushort##N*)address)[index]);                  \
  }
#define LOAD_HALVES(space, unused)                                    \
  EACH_WHOLE_WIDTH(LOAD_HALF, space)                                  \
  LOAD_HALF(3, space)                                                 \
  BUILTIN float vload_half(size_t index, const space half* address) { \
    return widen(((const space ushort*)address)[index]);              \
  }
EACH_SPACE(LOAD_HALVES, )

#define STORE_HALF(N, space, T, mode, rounding)                                       \
  BUILTIN void vstore_half##N##mode(T##N value, size_t index, space half* address) {  \
    vstore##N(narrow(value, rounding), index, (space ushort*)address);                \
  }                                                                                   \
  BUILTIN void vstorea_half##N##mode(T##N value, size_t index, space half* address) { \
    space ushort##N* to = (space ushort##N*)address + index;                          \
    if (N == 3) {                                                                     \
      vstore##N(narrow(value, rounding), 0, (space ushort*)to);                       \
    } else {                                                                          \
      *to = narrow(value, rounding);                                                  \
    }                                                                                 \
  }
#define STORE_HALVES(space, T, mode, rounding)                                 \
  EACH_WHOLE_WIDTH(STORE_HALF, space, T, mode, rounding)                       \
  STORE_HALF(3, space, T, mode, rounding)                                      \
  BUILTIN void vstore_half##mode(T value, size_t index, space half* address) { \
    ((space ushort*)address)[index] = narrow(value, rounding);                 \
  }
#define STORE_HALVES_FROM(T)                                  \
  EACH_WRITABLE_SPACE(STORE_HALVES, T, , TO_NEAREST_EVEN)     \
  EACH_WRITABLE_SPACE(STORE_HALVES, T, _rte, TO_NEAREST_EVEN) \
  EACH_WRITABLE_SPACE(STORE_HALVES, T, _rtz, TOWARD_ZERO)     \
  EACH_WRITABLE_SPACE(STORE_HALVES, T, _rtp, TOWARD_POSITIVE) \
  EACH_WRITABLE_SPACE(STORE_HALVES, T, _rtn, TOWARD_NEGATIVE)
EACH_REAL(STORE_HALVES_FROM)
