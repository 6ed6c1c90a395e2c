// How axpy, scal and copy divide a vector. It starts with STREAMS runs of `span` packs, and each of
// the first `span` items takes one pack from every run: a CPU prefetches each run separately, and so
// has more loads under way. The other items take one number each. `span` is 0 if a vector is strided
// or unaligned.
#define FOR_EACH_PACK(p) \
  _Pragma("unroll") for (long s = 0, p = item_id(0); s < STREAMS; ++s, p += span)

INLINE bool takes_packs(long span) { return item_id(0) < span; }
INLINE long lone_number(long span) { return item_id(0) + span * (STREAMS * PACK - 1); }
