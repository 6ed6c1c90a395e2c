// The dot product, for reduce.cl.
typedef number Partial;
typedef number Result;

INLINE Partial nothing(void) { return 0; }
INLINE Partial term(number x, number y, long index) { return multiply(x, y); }
INLINE Partial merge(Partial a, Partial b) { return a + b; }
INLINE Result finish(Partial total) { return total; }
