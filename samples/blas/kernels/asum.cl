// The sum of magnitudes, for reduce.cl.
typedef real Partial;
typedef real Result;

INLINE Partial nothing(void) { return 0; }
INLINE Partial term(number x, number y, long index) { return magnitude(x); }
INLINE Partial merge(Partial a, Partial b) { return a + b; }
INLINE Result finish(Partial total) { return total; }
