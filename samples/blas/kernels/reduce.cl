// A reduction in two launches. It uses no atomics, so its order is fixed and every run gives the
// same bits. The piece before this one says what to reduce:
//
//   Partial nothing()               the total of no elements
//   Partial term(x, y, index)       the total of one
//   Partial merge(Partial, Partial)
//   Result finish(Partial)

// The total of the team's partials, valid in its first item.
INLINE Partial merge_team(Partial mine, local Partial* shared) {
  const int id = get_local_id(0);
  for (int half_team = TEAM / 2; half_team > 0; half_team /= 2) {
    if (id >= half_team && id < 2 * half_team) shared[id] = mine;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id < half_team) mine = merge(mine, shared[id + half_team]);
  }
  return mine;
}

// The vectors start with `packs` whole packs: none, if either is strided or unaligned. Each team
// takes `share` of those, and `share` of the numbers that follow them.
kernel GROUP_OF(TEAM) void reduce_shares(long n, long packs, int share, int conjugate,
                                         global const number* x, long x_first, long x_step,
                                         global const number* y, long y_first, long y_step,
                                         global Partial* partials) {
  local Partial shared[TEAM];
  const long start = get_group_id(0) * (long)share;

  Partial totals[PACK];
#pragma unroll
  for (int l = 0; l < PACK; ++l) totals[l] = nothing();

  global const pack* x_packs = (global const pack*)(x + x_first);
  global const pack* y_packs = (global const pack*)(y + y_first);
  const int my_packs = clamp(packs - start, 0L, (long)share);
  OVERLAP_LOADS
  for (int p = get_local_id(0); p < my_packs; p += TEAM) {
    const pack xs = x_packs[start + p];
    const pack ys = y_packs[start + p];
#pragma unroll
    for (int l = 0; l < PACK; ++l) {
      const number left = conjugate_if(conjugate, lane(xs, l));
      totals[l] = merge(totals[l], term(left, lane(ys, l), (start + p) * PACK + l));
    }
  }

  Partial total = nothing();
  const long rest = packs * PACK + start;
  for (long i = rest + get_local_id(0); i < min(n, rest + share); i += TEAM) {
    const number left = conjugate_if(conjugate, x[x_first + i * x_step]);
    total = merge(total, term(left, y[y_first + i * y_step], i));
  }
#pragma unroll
  for (int l = 0; l < PACK; ++l) total = merge(total, totals[l]);

  total = merge_team(total, shared);
  if (get_local_id(0) == 0) partials[get_group_id(0)] = total;
}

// One team merges what all the others left.
kernel GROUP_OF(TEAM) void reduce_partials(int count, global const Partial* partials,
                                           global Result* result, long result_offset) {
  local Partial shared[TEAM];
  Partial total = nothing();
  OVERLAP_LOADS
  for (int i = get_local_id(0); i < count; i += TEAM) total = merge(total, partials[i]);
  total = merge_team(total, shared);
  if (get_local_id(0) == 0) result[result_offset] = finish(total);
}
