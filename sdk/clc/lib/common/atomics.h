// Atomics in both spellings, and kiln_atomic_add.
#pragma once

#define ATOMIC_UPDATE(name, operation, space, T)                             \
  BUILTIN T name(volatile space T* address, T value) {                       \
    return __atomic_##operation((space T*)address, value, __ATOMIC_RELAXED); \
  }

#define ATOMICS(prefix, space, T)                                                              \
  ATOMIC_UPDATE(prefix##_add, fetch_add, space, T)                                             \
  ATOMIC_UPDATE(prefix##_min, fetch_min, space, T)                                             \
  ATOMIC_UPDATE(prefix##_max, fetch_max, space, T)                                             \
  ATOMIC_UPDATE(prefix##_and, fetch_and, space, T)                                             \
  ATOMIC_UPDATE(prefix##_or, fetch_or, space, T)                                               \
  ATOMIC_UPDATE(prefix##_xor, fetch_xor, space, T)                                             \
  ATOMIC_UPDATE(prefix##_xchg, exchange_n, space, T)                                           \
  BUILTIN T prefix##_sub(volatile space T* address, T value) {                                 \
    return prefix##_add(address, (T)(0 - (ulong)value));                                       \
  }                                                                                            \
  BUILTIN T prefix##_inc(volatile space T* address) { return prefix##_add(address, (T)1); }    \
  BUILTIN T prefix##_dec(volatile space T* address) { return prefix##_add(address, (T)(-1)); } \
  BUILTIN T prefix##_cmpxchg(volatile space T* address, T expected, T value) {                 \
    __atomic_compare_exchange_n((space T*)address, &expected, value, false, __ATOMIC_RELAXED,  \
                                __ATOMIC_RELAXED);                                             \
    return expected;                                                                           \
  }

#define ATOMICS_IN(space)                                                        \
  ATOMICS(atomic, space, int)                                                    \
  ATOMICS(atomic, space, uint)                                                   \
  ATOMICS(atomic, space, long)                                                   \
  ATOMICS(atomic, space, ulong)                                                  \
  ATOMICS(atom, space, int)                                                      \
  ATOMICS(atom, space, uint)                                                     \
  ATOMICS(atom, space, long)                                                     \
  ATOMICS(atom, space, ulong)                                                    \
  ATOMIC_UPDATE(kiln_atomic_add, fetch_add, space, float)                        \
  ATOMIC_UPDATE(kiln_atomic_add, fetch_add, space, double)                       \
  BUILTIN float atomic_xchg(volatile space float* address, float value) {        \
    return as_float(atomic_xchg((volatile space uint*)address, as_uint(value))); \
  }

ATOMICS_IN(global)
ATOMICS_IN(local)
