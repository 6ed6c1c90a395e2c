// Loads a tile and adds it up. Operands never change sides and no identity is needed, so any
// associative operator will do.
//
// The host defines INPUT and OUTPUT, the types in memory; INPUT_PACK and OUTPUT_PACK, which hold
// PACK of them; and HALF_INPUT or HALF_OUTPUT where a ushort stands for a half.

typedef struct {
  Sum at[PACK];
} Pack;

INLINE Sum term_of(INPUT stored, uint position) {
#ifdef HALF_INPUT
  const T x = vload_half(0, (const private half*)&stored);
#else
  const T x = stored;
#endif
#ifdef HAS_OPERATOR
  return x;
#else
  return kiln_test(x, position);
#endif
}

INLINE OUTPUT output_of(Sum sum) {
#ifdef HALF_OUTPUT
  ushort stored;
  vstore_half(sum, 0, (private half*)&stored);
  return stored;
#else
  return sum;
#endif
}

INLINE Sum after_initial(Sum sum) {
#ifdef HAS_INITIAL
  return combine(kiln_initial(), sum);
#else
  return sum;
#endif
}

INLINE Pack load_pack(global const INPUT* values, uint tile, uint row) {
  global const INPUT_PACK* first = (global const INPUT_PACK*)(values + tile * TILE + place_of(0));
  const union {
    INPUT_PACK whole;
    INPUT at[PACK];
  } stored = {first[row * TEAM]};
  Pack pack;
  FOR_EACH(k, PACK) pack.at[k] = term_of(stored.at[k], tile * TILE + place_of(row) + k);
  return pack;
}

// A short tile repeats its last element, so that the operator meets only values of the input.
INLINE Pack load_short_pack(global const INPUT* values, uint tile, uint row, uint size) {
  Pack pack;
  FOR_EACH(k, PACK) {
    const uint position = tile * TILE + min(place_of(row) + k, size - 1);
    pack.at[k] = term_of(values[position], position);
  }
  return pack;
}

// Adds a row to the sum of the team's earlier rows. Returns the sum of the team's elements before
// this pack, which means nothing for the team's first.
INLINE Sum add_row(Sum* team_sum, Pack pack, uint row, uint size) {
  const int left = size - (team_id() * TEAM_ELEMENTS + row * TEAM * PACK);
  Sum sum = pack.at[0];
  FOR_EACH(k, PACK) {
    if (k > 0 && (int)(lane_id() * PACK + k) < left) sum = combine(sum, pack.at[k]);
  }
  sum = scan_team(sum);
  const Sum earlier_rows = row > 0 ? *team_sum : sum;
  if (row > 0) sum = combine(earlier_rows, sum);

  const Sum previous = from_lane(sum, lane_id() - 1);
  const Sum last = from_lane(sum, min((uint)(left - 1) / PACK, TEAM - 1u));
  *team_sum = left > 0 ? last : earlier_rows;
  return lane_id() > 0 ? previous : earlier_rows;
}

// The sum of the tile. It leaves each team's in `team_sums`.
INLINE Sum add_teams(Sum team_sum, local Sum* team_sums, uint size) {
  if (lane_id() == 0) team_sums[team_id()] = team_sum;
  meet();
  return sum_in_order(team_sums, (size + TEAM_ELEMENTS - 1) / TEAM_ELEMENTS);
}
