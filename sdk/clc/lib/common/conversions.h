// Every convert_* between scalars. Only casts that truncate or round to even are relied on.
#pragma once

#include "types.h"

#define IS_SIGNED(T) ((T)(-1) < 0)
#define VALUE_BITS(T) (sizeof(T) * 8 - IS_SIGNED(T))
#define LARGEST(T) ((T)(~0UL >> (64 - VALUE_BITS(T))))
#define SMALLEST(T) ((T)~LARGEST(T))
// LARGEST(T) + 1, which unlike LARGEST(T) is exact in either floating type.
#define PAST_LARGEST(Real, T) ((Real)(1UL << (VALUE_BITS(T) - 1)) * 2)

#define EACH_ROUNDING(X, To, From) \
  X(To, From, ) X(To, From, _rte) X(To, From, _rtz) X(To, From, _rtp) X(To, From, _rtn)

#define INTEGER_FROM_INTEGER(To, From, mode)                                  \
  BUILTIN To convert_##To##mode(From x) { return (To)x; }                     \
  BUILTIN To convert_##To##_sat##mode(From x) {                               \
    if (IS_SIGNED(From) && (long)x < (long)SMALLEST(To)) return SMALLEST(To); \
    if (sizeof(From) >= sizeof(To) && VALUE_BITS(From) > VALUE_BITS(To) &&    \
        x > (From)LARGEST(To)) {                                              \
      return LARGEST(To);                                                     \
    }                                                                         \
    return (To)x;                                                             \
  }

#define WHOLE(x) (x)
#define WHOLE_rtz(x) (x)
#define WHOLE_rte(x) rint(x)
#define WHOLE_rtp(x) ceil(x)
#define WHOLE_rtn(x) floor(x)

#define INTEGER_FROM_REAL(To, From, mode)                              \
  BUILTIN To convert_##To##mode(From x) { return (To)WHOLE##mode(x); } \
  BUILTIN To convert_##To##_sat##mode(From x) {                        \
    x = WHOLE##mode(x);                                                \
    if (x >= PAST_LARGEST(From, To)) return LARGEST(To);               \
    if (x <= (From)SMALLEST(To)) return SMALLEST(To);                  \
    return x != x ? (To)0 : (To)x;                                     \
  }

// The sign of `nearest - exact`.
#define ROUNDING_ERROR(Real, From)                                   \
  HELPER int rounding_error(Real nearest, From exact) {              \
    if (VALUE_BITS(From) <= (sizeof(Real) == 4 ? 24 : 53)) return 0; \
    if (nearest >= PAST_LARGEST(Real, From)) return 1;               \
    return ((From)nearest > exact) - ((From)nearest < exact);        \
  }
#define ROUNDING_ERRORS(From) ROUNDING_ERROR(float, From) ROUNDING_ERROR(double, From)
EACH_INTEGER(ROUNDING_ERRORS)
HELPER int rounding_error(float nearest, double exact) {
  return ((double)nearest > exact) - ((double)nearest < exact);
}
HELPER int rounding_error(float nearest, float exact) { return 0; }
HELPER int rounding_error(double nearest, float exact) { return 0; }
HELPER int rounding_error(double nearest, double exact) { return 0; }

// Steps to the neighbouring number if `nearest` lies on the wrong side of the exact value.
#define REDIRECT(Real, Bits)                                                                  \
  HELPER Real redirect(Real nearest, int error, Rounding rounding) {                          \
    const bool negative = as_##Bits(nearest) < 0;                                             \
    const bool upward = rounding == TOWARD_POSITIVE || (rounding == TOWARD_ZERO && negative); \
    if (upward ? error >= 0 : error <= 0) return nearest;                                     \
    return as_##Real(as_##Bits(nearest) + (upward == negative ? -1 : 1));                     \
  }
REDIRECT(float, int)
REDIRECT(double, long)

#define DIRECTED(To, From, mode, rounding)                      \
  BUILTIN To convert_##To##mode(From x) {                       \
    return redirect((To)x, rounding_error((To)x, x), rounding); \
  }
#define REAL_FROM(To, From)                               \
  BUILTIN To convert_##To(From x) { return (To)x; }       \
  BUILTIN To convert_##To##_rte(From x) { return (To)x; } \
  DIRECTED(To, From, _rtz, TOWARD_ZERO)                   \
  DIRECTED(To, From, _rtp, TOWARD_POSITIVE)               \
  DIRECTED(To, From, _rtn, TOWARD_NEGATIVE)

#define CONVERSIONS_FROM(X, From) \
  EACH_ROUNDING(X, char, From)    \
  EACH_ROUNDING(X, uchar, From)   \
  EACH_ROUNDING(X, short, From)   \
  EACH_ROUNDING(X, ushort, From)  \
  EACH_ROUNDING(X, int, From)     \
  EACH_ROUNDING(X, uint, From)    \
  EACH_ROUNDING(X, long, From)    \
  EACH_ROUNDING(X, ulong, From)   \
  REAL_FROM(float, From)          \
  REAL_FROM(double, From)
#define FROM_INTEGER(From) CONVERSIONS_FROM(INTEGER_FROM_INTEGER, From)
#define FROM_REAL(From) CONVERSIONS_FROM(INTEGER_FROM_REAL, From)
EACH_INTEGER(FROM_INTEGER)
EACH_REAL(FROM_REAL)
