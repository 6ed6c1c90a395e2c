// An inclusive scan of the tests' results gives each kept value its place. `tested` is the values
// themselves or their flags, and a value is WORDS of WORD. PACK is 1.
kernel TILED void compact_tiles(global const INPUT* tested, uint n, global const WORD* values,
                                global WORD* kept, global uint* count, global uint* board) {
  local Shared shared;
  Pack packs[ROWS];
  const uint tile = scan_next_tile(tested, n, board, &shared, packs);
  FOR_EACH_ROW {
    const uint position = tile * TILE + place_of(row), so_far = packs[row].at[0];
    if (place_of(row) >= size_of_tile(tile, n)) continue;
    if (position == n - 1) *count = so_far;
    if (!term_of(tested[position], position)) continue;
    for (uint w = 0; w < WORDS; ++w) {
      kept[(size_t)(so_far - 1) * WORDS + w] = values[(size_t)position * WORDS + w];
    }
  }
}
