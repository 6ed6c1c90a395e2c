// Makes a cell send what `pack` copied out.
INLINE void unpack(const Cell* cell, global const storage* packed) {
  if (cell->flag & SOLID) return;
  size_t at = (size_t)cell->position * popcount(cell->option);
  UNROLLED for (int i = 0; i < Q; ++i) {
    if (has(cell->option, i)) store(slot(cell, i), 0, load(packed, at++));
  }
}
OPERATOR(unpack, const storage)
