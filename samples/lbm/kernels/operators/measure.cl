// The density and velocity in the step that has just run. A solid cell is at rest.
INLINE void measure(const Cell* cell, global Moments* results) {
  Moments m = {0};
  if (!(cell->flag & SOLID)) {
    real f[Q];
    recall(cell, f);
    m = moments(f, &cell->fluid, -0.5f);
  }
  results[cell->position] = m;
}
OPERATOR(measure, Moments)
