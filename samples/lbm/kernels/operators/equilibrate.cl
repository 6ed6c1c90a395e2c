// Puts a cell at equilibrium, such that `measure` gives the moments back.
INLINE void equilibrate(const Cell* cell, global const Moments* wanted) {
  if (cell->flag & SOLID) return;
  const Moments m = wanted[cell->position];
  real f[Q];
  UNROLLED for (int i = 0; i < Q; ++i) {
    f[i] = equilibrium(i, &m) + 1.5f * weight(i) * c_dot(i, cell->fluid.force);
  }
  send(cell, f);
}
OPERATOR(equilibrate, const Moments)
