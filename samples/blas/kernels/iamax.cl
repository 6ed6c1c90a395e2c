// The first index of the largest magnitude, for reduce.cl.
typedef struct {
  real size;
  long index;
} Partial;
typedef long Result;

INLINE Partial nothing(void) {
  const Partial none = {-1, 0};
  return none;
}

// BLAS starts from the first element and moves on only to a greater one. So a NaN wins in the first
// place, and loses in any other.
INLINE Partial term(number x, number y, long index) {
  const real size = magnitude(x);
  const real nan_size = index == 0 ? INFINITY : -1;
  const Partial one = {isnan(size) ? nan_size : size, index};
  return one;
}

INLINE Partial merge(Partial a, Partial b) {
  const bool b_wins = b.size > a.size || (b.size == a.size && b.index < a.index);
  const Partial winner = {b_wins ? b.size : a.size, b_wins ? b.index : a.index};
  return winner;
}

INLINE Result finish(Partial total) { return total.index; }
