// The Euclidean norm by Blue's method, for reduce.cl: squares of small, medium and large numbers
// are summed apart, each scaled by a power of two that keeps its sum far from both ends of the range.
#if PRECISION == 64
#define SMALL 0x1p-400
#define LARGE 0x1p400
#define UP 0x1p600
#define DOWN 0x1p-600
#else
#define SMALL 0x1p-42f
#define LARGE 0x1p42f
#define UP 0x1p86f
#define DOWN 0x1p-86f
#endif

typedef struct {
  real small, medium, large;
} Partial;
typedef real Result;

INLINE Partial nothing(void) {
  const Partial zero = {0, 0, 0};
  return zero;
}

INLINE Partial merge(Partial a, Partial b) {
  const Partial sum = {a.small + b.small, a.medium + b.medium, a.large + b.large};
  return sum;
}

// A NaN counts as medium, which `finish` uses in every case.
INLINE Partial square(real x) {
  const bool is_small = fabs(x) < SMALL;
  const bool is_large = fabs(x) > LARGE;
  const real safe = x * (is_small ? UP : is_large ? DOWN : 1);
  const real squared = safe * safe;
  const Partial one = {is_small ? squared : 0, is_small || is_large ? 0 : squared,
                       is_large ? squared : 0};
  return one;
}

INLINE Partial term(number x, number y, long index) {
#if COMPLEX
  return merge(square(x.x), square(x.y));
#else
  return square(x);
#endif
}

// A sum that underflows when brought to the scale of the next is too small to matter beside it.
INLINE Result finish(Partial total) {
  if (total.large > 0) return sqrt(total.large + total.medium * DOWN * DOWN) * UP;
  if (total.medium == 0) return sqrt(total.small) * DOWN;
  return sqrt(total.medium + total.small * DOWN * DOWN);
}
