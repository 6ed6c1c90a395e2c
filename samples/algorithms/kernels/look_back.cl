// A scan that reads its input once. Each group posts the total of its tile on a board, adds the
// totals before its own to the nearest prefix there, and posts its prefix in turn.
//
// No group depends on another's progress: what has not come after PATIENCE looks, it works out
// itself. Totals are added from left to right, so a prefix has the same bits whoever finds it.
//
// The host defines WINDOW, the tiles in one look; PATIENCE; and EXCLUSIVE, IN_PLACE and LAST_FIRST,
// each as 0 or 1.

// The board starts as zeros. Its first word counts the groups that have started. Then each word of
// a tile's sums has a uint4: two halves of the total and two of the prefix. Every half has its own
// POSTED bit and is written once, so reading needs no fence.
#define POSTED 0x10000u
enum { MISSING = -1, TOTAL = 0, PREFIX = 2 };

typedef struct {
  Sum team_sums[TEAMS];
  Sum seen[WINDOW];
  uint ticket, nearest;
} Shared;

INLINE global uint* entry_of(global uint* board, uint tile, uint word) {
  return board + 4 * (1 + (size_t)tile * SUM_WORDS + word);
}

INLINE void post(global uint* board, uint tile, int kind, Sum sum) {
  const SumWords bits = words_of(sum);
  FOR_EACH(w, SUM_WORDS) {
    atomic_cmpxchg(entry_of(board, tile, w) + kind, 0, POSTED | (bits.words[w] & 0xffff));
    atomic_cmpxchg(entry_of(board, tile, w) + kind + 1, 0, POSTED | bits.words[w] >> 16);
  }
}

INLINE uint4 read_entry(global uint* entry) {
#if defined(HAS_PTX) || defined(KILN_VULKAN)
  return *(volatile global uint4*)entry;
#else  // A volatile load might keep to a cache.
  return (uint4)(atomic_or(entry, 0), atomic_or(entry + 1, 0), atomic_or(entry + 2, 0),
                 atomic_or(entry + 3, 0));
#endif
}

// Orders a post with the accesses to its tile's input. NVIDIA's OpenCL keeps mem_fence to the group.
INLINE void fence_if_in_place(void) {
#if IN_PLACE && defined(HAS_PTX)
  __asm__ volatile("membar.gl;" ::: "memory");
#elif IN_PLACE
  mem_fence(CLK_GLOBAL_MEM_FENCE);
#endif
}

// The best that the board has of a tile, and its kind.
INLINE int look_at(global uint* board, uint tile, local Sum* seen) {
  SumWords total, prefix;
  int kind = MISSING;
#pragma unroll 1
  for (uint looks = 0; looks < PATIENCE && kind == MISSING; ++looks) {
    uint4 posted = POSTED;
    FOR_EACH(w, SUM_WORDS) {
      const uint4 entry = read_entry(entry_of(board, tile, w));
      posted &= entry;
      total.words[w] = (entry.x & 0xffff) | entry.y << 16;
      prefix.words[w] = (entry.z & 0xffff) | entry.w << 16;
    }
    kind = posted.z & posted.w ? PREFIX : posted.x & posted.y ? TOTAL : MISSING;
  }
  if (kind == PREFIX) *seen = prefix.sum;
  if (kind == TOTAL) *seen = tile == 0 ? after_initial(total.sum) : total.sum;
  return kind == TOTAL && tile == 0 ? PREFIX : kind;
}

// Posts the total of another group's tile. In place, that group may be overwriting it, but only
// after posting the true total, and then this one is dropped.
INLINE void stand_in(global const INPUT* values, global uint* board, uint tile,
                     local Shared* shared) {
  Sum sum;
#pragma unroll 1
  for (uint row = 0; row < ROWS; ++row) add_row(&sum, load_pack(values, tile, row), row, TILE);
  sum = add_teams(sum, shared->team_sums, TILE);
  if (item_id() == 0) {
    fence_if_in_place();
    post(board, tile, TOTAL, sum);
  }
}

// Replaces `*prefix` with the sum of the tiles before this one, if there are any. Once patience has
// run out, each round posts a total, moves the window back, or posts a prefix and moves it on. No
// tile needs any of those twice, which bounds the rounds.
INLINE void look_back(global const INPUT* values, global uint* board, uint tile,
                      local Shared* shared, Sum* prefix) {
  for (uint end = tile, rounds = 0; rounds / 4 <= PATIENCE + tile; ++rounds) {
    if (item_id() == 0) shared->nearest = 0;
    meet();
    for (uint i = item_id(); i < WINDOW; i += GROUP) {
      const int kind = end + i < WINDOW ? TOTAL : look_at(board, end + i - WINDOW, shared->seen + i);
      if (kind != TOTAL) atomic_max(&shared->nearest, 2 * (i + 1) + (kind == PREFIX));
    }
    meet();
    const uint nearest = shared->nearest, at = nearest / 2 - 1;
    const bool found = nearest % 2 != 0;
    if (found) *prefix = sum_in_order(shared->seen + at, WINDOW - at);
    if (tile == 0 || (found && end == tile)) return;
    meet();

    if (found) {
      if (item_id() == 0) post(board, end - 1, PREFIX, *prefix);
      end = min(end + WINDOW - 1, tile);
    } else if (nearest != 0) {
      stand_in(values, board, end + at - WINDOW, shared);
    } else if (rounds >= PATIENCE) {
      end -= WINDOW - 1;
    }
#if GROUP > 1
    barrier(CLK_GLOBAL_MEM_FENCE);  // The next round must see what this one posted.
#endif
  }
}

// Takes the next tile, leaves its results in `packs`, and returns its number. Tiles go out in the
// order in which groups start, so those before it are seldom far behind. One tile needs no board.
INLINE uint scan_next_tile(global const INPUT* values, uint n, global uint* board,
                           local Shared* shared, Pack* packs) {
  const uint last_tile = get_num_groups(0) - 1;
  if (item_id() == 0) shared->ticket = last_tile > 0 ? atomic_inc(board) : 0;
  meet();
  const uint tile = LAST_FIRST ? last_tile - shared->ticket : shared->ticket;
  const uint size = size_of_tile(tile, n);
  if (size == TILE) {
    FOR_EACH_ROW packs[row] = load_pack(values, tile, row);
  } else {
    FOR_EACH_ROW packs[row] = load_short_pack(values, tile, row, size);
  }

  // Nothing follows a short tile, so it may count as a whole one.
  Sum total;
  FOR_EACH_ROW {
    Sum running = add_row(&total, packs[row], row, TILE);
    FOR_EACH(k, PACK) {
      const Sum x = packs[row].at[k];
      const Sum next = row + k + lane_id() == 0 ? x : combine(running, x);
      packs[row].at[k] = EXCLUSIVE ? running : next;
      running = next;
    }
  }
  total = add_teams(total, shared->team_sums, TILE);
  const bool posts = item_id() == GROUP - 1 && tile < last_tile;
  if (posts) {
    post(board, tile, TOTAL, total);
    fence_if_in_place();
  }
  Sum before = sum_in_order(shared->team_sums, team_id());

#ifdef HAS_INITIAL
  Sum prefix = kiln_initial();
  const bool has_prefix = true;
#else
  Sum prefix = total;
  const bool has_prefix = tile > 0;
#endif
  look_back(values, board, tile, shared, &prefix);
  if (posts && tile > 0) post(board, tile, PREFIX, combine(prefix, total));

  if (has_prefix) before = team_id() > 0 ? combine(prefix, before) : prefix;
  if (has_prefix || team_id() > 0) {
    FOR_EACH_ROW FOR_EACH(k, PACK) {
      const bool is_empty = EXCLUSIVE && row + k + lane_id() == 0;
      packs[row].at[k] = is_empty ? before : combine(before, packs[row].at[k]);
    }
  }
  return tile;
}
