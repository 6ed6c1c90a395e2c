// What the work-items of a group do together. A group has one tile of the input, and each of its
// teams has a contiguous part of that: ROWS rows, with one pack for each work-item.
//
// The host defines
//   GROUP  the work-items of a group
//   TEAM   those of a team: a whole sub-group, or 1
//   ROWS   the packs of a work-item
//   PACK   the elements of a pack, which is one load

#define INLINE static inline __attribute__((always_inline))
#define TILED __attribute__((reqd_work_group_size(GROUP, 1, 1)))
#define TEAMS (GROUP / TEAM)
#define TEAM_ELEMENTS (TEAM * ROWS * PACK)
#define TILE (TEAMS * TEAM_ELEMENTS)

// On a GPU the rows are registers. A CPU's one work-item has hundreds.
#if GROUP > 1
#define FOR_EACH_ROW _Pragma("unroll") for (uint row = 0; row < ROWS; ++row)
#else
#define FOR_EACH_ROW for (uint row = 0; row < ROWS; ++row)
#endif
#define FOR_EACH(k, count) _Pragma("unroll") for (uint k = 0; k < (count); ++k)

#if defined(KILN_CUDA) || defined(KILN_OPENCL_NVIDIA)
#define HAS_PTX
#endif

// The user's definitions come first, and may well have these names.
#define Pack KilnPack
#define Shared KilnShared
#define Sum KilnSum

#ifdef HAS_OPERATOR
typedef T Sum;
#define combine kiln_operator
#else
typedef uint Sum;
#define combine(a, b) ((a) + (b))
#endif

#define SUM_WORDS ((sizeof(Sum) + 3) / 4)
typedef union {
  uint words[SUM_WORDS];
  Sum sum;
} SumWords;

INLINE SumWords words_of(Sum sum) {
  SumWords bits = {{0}};
  bits.sum = sum;
  return bits;
}

// One work-item needs no barrier, and PoCL 3.1 aborts on those in the loop of `look_back`.
INLINE void meet(void) {
#if GROUP > 1
  barrier(CLK_LOCAL_MEM_FENCE);
#endif
}

INLINE uint item_id(void) { return get_local_id(0); }
#if TEAM > 1
INLINE uint team_id(void) { return get_sub_group_id(); }
INLINE uint lane_id(void) { return get_sub_group_local_id(); }
#else
INLINE uint team_id(void) { return item_id(); }
INLINE uint lane_id(void) { return 0; }
#endif

// Where this work-item's pack of a row starts in the tile.
INLINE uint place_of(uint row) {
  return team_id() * TEAM_ELEMENTS + (row * TEAM + lane_id()) * PACK;
}

INLINE uint size_of_tile(uint tile, uint n) { return min(n - tile * TILE, (uint)TILE); }

// What another lane of the team has, counting round.
INLINE Sum from_lane(Sum mine, uint lane) {
  SumWords bits = words_of(mine);
  FOR_EACH(w, SUM_WORDS) {
#if TEAM > 1 && defined(HAS_PTX)
    // The whole warp always comes here, which the compiler cannot tell inside `look_back`.
    __asm__ volatile("shfl.sync.idx.b32 %0, %0, %1, 31, -1;" : "+r"(bits.words[w]) : "r"(lane));
#elif TEAM > 1
    bits.words[w] = sub_group_shuffle(bits.words[w], lane % TEAM);
#endif
  }
  return bits.sum;
}

// The sum of the lanes up to and including this one.
INLINE Sum scan_team(Sum mine) {
#pragma unroll
  for (uint step = 1; step < TEAM; step *= 2) {
    const Sum earlier = from_lane(mine, lane_id() - step);
    if (lane_id() >= step) mine = combine(earlier, mine);
  }
  return mine;
}

// Of at least one.
INLINE Sum sum_in_order(local const Sum* sums, uint count) {
  Sum sum = sums[0];
#pragma unroll 4
  for (uint i = 1; i < count; ++i) sum = combine(sum, sums[i]);
  return sum;
}
