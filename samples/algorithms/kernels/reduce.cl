// Leaves the sum of each tile in `sums`, or that of the only tile in `result`.
kernel TILED void reduce_tiles(global const INPUT* values, uint n, global Sum* sums,
                               global OUTPUT* result) {
  local Sum team_sums[TEAMS];
#ifdef HAS_INITIAL
  if (n == 0) {
    if (item_id() == 0) *result = output_of(kiln_initial());
    return;
  }
#endif
  const uint tile = get_group_id(0), size = size_of_tile(tile, n);
  Sum sum;
  if (size == TILE) {
    Pack packs[ROWS];
    FOR_EACH_ROW packs[row] = load_pack(values, tile, row);
    FOR_EACH_ROW add_row(&sum, packs[row], row, TILE);
  } else {
#pragma unroll 1  // Unrolled, it takes registers that would let more groups run at once.
    for (uint row = 0; row < ROWS; ++row) {
      add_row(&sum, load_short_pack(values, tile, row, size), row, size);
    }
  }
  sum = add_teams(sum, team_sums, size);
  if (item_id() == 0 && n > TILE) sums[tile] = sum;
  if (item_id() == 0 && n <= TILE) *result = output_of(after_initial(sum));
}
