// `collide` for 16-bit storage, two cells at a time. Under PAIRS, the slots of a cell in the lower
// half of the grid share their words with those of its twin in the upper half. The twins'
// neighbours are twins too, so the words form a periodic grid of half the height, in which every
// access is 32 bits wide and aligned, and one address serves both cells.
//
// Nothing here knows of walls or obstacles, so no load waits for a flag. A cell that has any flag
// gets its slots back as they were, and another kernel advances it.

#define LAST_AXIS (AXES - 1)

// The links that leave the words' grid at its top or bottom, and so enter the other half.
INLINE uint seam_links(const Cell* cell, cell_index layer, cell_index count) {
  const uint down = cell->index < layer ? directions_towards(LAST_AXIS, -1) : 0;
  const uint up = cell->index >= count - layer ? directions_towards(LAST_AXIS, 1) : 0;
  return cell->tock ? down | up : 0;
}

INLINE void swap_twins(uint* words, uint links) {
  if (links == 0) return;
  UNROLLED for (int i = 0; i < Q; ++i) words[i] = has(links, i) ? rotate(words[i], 16u) : words[i];
}

// The other twin stays in its 16 bits meanwhile, which saves registers.
INLINE void relax_twin(uint* words, int twin, const Fluid* fluid) {
  real f[Q];
  UNROLLED for (int i = 0; i < Q; ++i) f[opposite(i)] = vload_half(twin, (const half*)&words[i]);
  relax(f, fluid);
  UNROLLED for (int i = 0; i < Q; ++i) vstore_half(f[i], twin, (half*)&words[i]);
}

INLINE void collide_pairs(Cell* cell, const Box* box, global const uchar* flags,
                          local cell_index* indices) {
  const cell_index layer = (cell_index)box->size[0] * (AXES == 3 ? box->size[1] : 1);
  const cell_index count = layer * box->size[LAST_AXIS];
  const bool spare = cell->index >= count;
  cell->index = spare ? 0 : cell->index;
  locate(cell, box, flags);
  cell->obstacles = 0;
  cell->last_lower = -1;
  const uint upper_flag = flags[(size_t)count + cell->index];
  const uint seam = seam_links(cell, layer, count);
  indices[get_local_id(0)] = cell->index;

  uint words[Q];
  UNROLLED for (int i = 0; i < Q; ++i) words[i] = *(global uint*)slot(cell, i);
  swap_twins(words, seam);
  if (cell->flag == 0) relax_twin(words, 0, &cell->fluid);
  if (upper_flag == 0) relax_twin(words, 1, &cell->fluid);
  swap_twins(words, seam);
#ifdef GPU
  barrier(CLK_LOCAL_MEM_FENCE);  // As in `collide`.
  // The same index. Not knowing that, a compiler finds the addresses again instead of keeping
  // them, and ptxas takes 79 registers in place of 128.
  cell->index = indices[get_local_id(0)];
#endif
  if (spare) return;
  UNROLLED for (int i = 0; i < Q; ++i) *(global uint*)slot(cell, i) = words[i];
}

// The box is that of the words. A group has at most 256 work-items.
#define PAIRS_KERNEL(name, tock)                                                  \
  kernel void name(EACH_OF(Q)(DECLARE_BUFFER) global const uchar* flags, uint nx, \
                   uint ny, uint nz, global const Fluid* restrict fluid) {        \
    local cell_index indices[256];                                                \
    const Box box = {{nx, ny, nz}, 0};                                            \
    Cell cell = {{EACH_OF(Q)(NAME_BUFFER)}, *fluid, tock, item_number(tock)};     \
    collide_pairs(&cell, &box, flags, indices);                                   \
  }
PAIRS_KERNEL(collide_pairs_tick, false)
PAIRS_KERNEL(collide_pairs_tock, true)
