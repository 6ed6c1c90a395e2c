kernel TILED void scan_tiles(global const INPUT* values, uint n, global OUTPUT* results,
                             global uint* board) {
  local Shared shared;
  Pack packs[ROWS];
  const uint tile = scan_next_tile(values, n, board, &shared, packs);
  const uint size = size_of_tile(tile, n);
  global OUTPUT* first = results + tile * TILE + place_of(0);

  if (size == TILE) {
    FOR_EACH_ROW {
      union {
        OUTPUT_PACK whole;
        OUTPUT at[PACK];
      } stored;
      FOR_EACH(k, PACK) stored.at[k] = output_of(packs[row].at[k]);
      ((global OUTPUT_PACK*)first)[row * TEAM] = stored.whole;
    }
    return;
  }
  FOR_EACH_ROW FOR_EACH(k, PACK) {
    if (place_of(row) + k < size) first[row * TEAM * PACK + k] = output_of(packs[row].at[k]);
  }
}
