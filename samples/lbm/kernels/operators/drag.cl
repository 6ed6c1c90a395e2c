// Momentum exchange: a population that bounces off an obstacle gives it twice its momentum.
INLINE void drag(const Cell* cell, global real* forces) {
  real f[Q];
  recall(cell, f);
  real force[3] = {0};
  UNROLLED for (int i = 1; i < Q; ++i) {
    const real momentum = has(cell->obstacles, i) ? 2 * f[i] : 0;
    UNROLLED for (int axis = 0; axis < AXES; ++axis) force[axis] += times(c[i][axis], momentum);
  }
  UNROLLED for (int axis = 0; axis < 3; ++axis) forces[3 * cell->position + axis] = force[axis];
}
OPERATOR(drag, real)
