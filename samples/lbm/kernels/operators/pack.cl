// Copies out what a cell last sent, in the directions whose bits `option` has. The result has the
// same form after a tick and a tock, and serves both checkpoints and halos.
INLINE void pack(const Cell* cell, global storage* packed) {
  real f[Q] = {0};
  if (!(cell->flag & SOLID)) recall(cell, f);
  size_t at = (size_t)cell->position * popcount(cell->option);
  UNROLLED for (int i = 0; i < Q; ++i) {
    if (has(cell->option, i)) store(packed, at++, f[i]);
  }
}
OPERATOR(pack, storage)
