// One pass of a radix sort. `count_digits` counts each digit in each tile, the host scans the counts,
// and `move_keys` sorts each tile in local memory so that it can write runs of neighbours.
//
// The host defines
//   KEY            the unsigned type of a key's size
//   WIDE           uint or ulong, which holds a KEY or a WORD
//   SIGNED_KEY     for signed integers
//   INFINITE_KEY   the bits of infinity, for floating-point keys
//   DIGIT_BITS
//   WORD, WORDS    what a value is made of; WORDS is 0 without values

#define DIGITS (1 << DIGIT_BITS)
#define SIGN ((KEY)1 << (8 * sizeof(KEY) - 1))
#define FOR_MY_DIGITS                                                       \
  for (uint digit = item_id() * ((DIGITS + GROUP - 1) / GROUP), done = 0;   \
       digit < DIGITS && done < (DIGITS + GROUP - 1) / GROUP; ++digit, ++done)

#if defined(SIGNED_KEY) || defined(INFINITE_KEY)
#define LAST_KEY ((KEY)~SIGN)
#else
#define LAST_KEY ((KEY)-1)
#endif

INLINE uint digit_of(KEY key, uint shift) {
#if defined(INFINITE_KEY)
  const KEY magnitude = key & ~SIGN;
  key = magnitude > INFINITE_KEY ? (KEY)-1 : key & SIGN ? SIGN - magnitude : SIGN + magnitude;
#elif defined(SIGNED_KEY)
  key ^= SIGN;
#endif
  return (key >> shift) & (DIGITS - 1);
}

// A short tile is padded with keys that stay at its end, and that only the last count of all includes.
INLINE void load_keys(global const KEY* keys, uint size, KEY* mine) {
  global const KEY* first = keys + get_group_id(0) * TILE + place_of(0);
  if (size == TILE) {
    FOR_EACH_ROW mine[row] = first[row * TEAM];
  } else {
    FOR_EACH_ROW mine[row] = place_of(row) < size ? first[row * TEAM] : LAST_KEY;
  }
}

INLINE void count_keys(const KEY* mine, uint shift, local uint (*counts)[DIGITS]) {
  local uint* ours = counts[team_id()];
  for (uint i = 0; i < DIGITS / TEAM; ++i) ours[i * TEAM + lane_id()] = 0;
#if TEAM > 1
  sub_group_barrier(CLK_LOCAL_MEM_FENCE);
  FOR_EACH_ROW atomic_inc(ours + digit_of(mine[row], shift));
#else
  FOR_EACH_ROW ++ours[digit_of(mine[row], shift)];
#endif
  meet();
}

INLINE uint count_in_tile(local uint (*counts)[DIGITS], uint digit) {
  uint count = 0;
  for (uint team = 0; team < TEAMS; ++team) count += counts[team][digit];
  return count;
}

kernel TILED void count_digits(global const KEY* restrict keys, uint n, uint shift,
                               global uint* restrict tile_counts) {
  local uint counts[TEAMS][DIGITS];
  KEY mine[ROWS];
  load_keys(keys, size_of_tile(get_group_id(0), n), mine);
  count_keys(mine, shift, counts);
  FOR_MY_DIGITS {
    tile_counts[digit * get_num_groups(0) + get_group_id(0)] = count_in_tile(counts, digit);
  }
}

#if TEAM > 32
typedef ulong Lanes;
#else
typedef uint Lanes;
#endif

#if TEAM > 1
// The lanes of the team in which `bit` is zero, or else those in which it is not, as it is here.
INLINE Lanes lanes_alike(uint bit) {
#ifdef HAS_PTX
  uint lanes;
  __asm__ volatile(
      "{ .reg .pred set; setp.ne.u32 set, %1, 0; vote.sync.ballot.b32 %0, set, -1;"
      "  @!set not.b32 %0, %0; }"
      : "=r"(lanes)
      : "r"(bit));
  return lanes;
#else
  const Lanes lanes = as_ulong(sub_group_ballot(bit).xy);
  return bit != 0 ? lanes : ~lanes;
#endif
}
#endif

// Hands out the next places of each digit to the team's lanes, in their order.
INLINE uint take_place(local uint* next_places, uint digit) {
#if TEAM > 1
  Lanes peers = (Lanes)-1 >> (8 * sizeof(Lanes) - TEAM);
  FOR_EACH(bit, DIGIT_BITS) peers &= lanes_alike(digit & 1 << bit);
  const uint place = next_places[digit] + popcount(peers & (((Lanes)1 << lane_id()) - 1));
  sub_group_barrier(CLK_LOCAL_MEM_FENCE);
  if (peers >> lane_id() == 1) next_places[digit] = place + 1;
  sub_group_barrier(CLK_LOCAL_MEM_FENCE);
  return place;
#else
  return next_places[digit]++;
#endif
}

INLINE void load_words(global const WORD* values, uint size, int w, WORD* words) {
  global const WORD* first = values + (size_t)(get_group_id(0) * TILE + place_of(0)) * WORDS + w;
  if (size == TILE) {
    FOR_EACH_ROW words[row] = first[row * TEAM * WORDS];
  } else {
    FOR_EACH_ROW words[row] = place_of(row) < size ? first[row * TEAM * WORDS] : 0;
  }
}

// `starts` is the scan of the counts, or null if there is one tile.
kernel TILED void move_keys(global const KEY* restrict keys, global const WORD* restrict values,
                            uint n, uint shift, global const uint* restrict starts,
                            global KEY* restrict new_keys, global WORD* restrict new_values) {
  local uint counts[TEAMS][DIGITS], moves[DIGITS], team_sums[TEAMS];
  local WIDE sorted[TILE];
  const uint tile = get_group_id(0), tiles = get_num_groups(0), size = size_of_tile(tile, n);
  KEY mine[ROWS];
  load_keys(keys, size, mine);
  FOR_MY_DIGITS moves[digit] = tiles > 1 ? starts[digit * (size_t)tiles + tile] : 0;
  count_keys(mine, shift, counts);

  // Turn the counts into each team's first place for each digit, and find how far each digit's keys
  // move from the sorted tile to the output.
  uint my_count = 0;
  FOR_MY_DIGITS my_count += count_in_tile(counts, digit);
  uint place = scan_team(my_count);
  if (lane_id() == TEAM - 1) team_sums[team_id()] = place;
  meet();
  place += (team_id() > 0 ? sum_in_order(team_sums, team_id()) : 0) - my_count;
  FOR_MY_DIGITS {
    if (tiles > 1) moves[digit] -= place;
    for (uint team = 0; team < TEAMS; ++team) {
      const uint count = counts[team][digit];
      counts[team][digit] = place;
      place += count;
    }
  }
  meet();

  uint places[ROWS], targets[ROWS];
  FOR_EACH_ROW {
    places[row] = take_place(counts[team_id()], digit_of(mine[row], shift));
    sorted[places[row]] = mine[row];
  }
  // The first words are on their way while the keys are written.
  WORD words[ROWS];
  if (WORDS > 0) load_words(values, size, 0, words);
  meet();
  FOR_EACH_ROW {
    const uint i = row * GROUP + item_id();
    const KEY key = sorted[i];
    targets[row] = moves[digit_of(key, shift)] + i;
    if (i < size) new_keys[targets[row]] = key;
  }

  for (int w = 0; w < WORDS; ++w) {
    if (w > 0) load_words(values, size, w, words);
    meet();
    FOR_EACH_ROW sorted[places[row]] = words[row];
    meet();
    FOR_EACH_ROW {
      const uint i = row * GROUP + item_id();
      if (i < size) new_values[(size_t)targets[row] * WORDS + w] = sorted[i];
    }
  }
}
