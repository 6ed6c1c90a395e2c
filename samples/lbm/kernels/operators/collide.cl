// A step of the fluid, with resting walls and obstacles. LISTED cells have operators of their own.
//
// Defines:  GPU  on a GPU

INLINE void collide(const Cell* cell, global real* unused) {
  const bool active = !(cell->flag & (SOLID | LISTED));
  real f[Q] = {0};
  if (active) {
    receive(cell, f);
    relax(f, &cell->fluid);
  }
#ifdef GPU
  // Only for speed. Neighbouring work-items share cache lines, and a GPU moves those about 3%
  // faster if a whole group has read them before any of it writes.
  barrier(CLK_LOCAL_MEM_FENCE);
#endif
  if (active) send(cell, f);
}
OPERATOR_WITH_BARRIER(collide, real)
