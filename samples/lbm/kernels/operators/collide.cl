// A step of the fluid, with resting walls and obstacles. LISTED cells have operators of their own.
INLINE void collide(const Cell* cell, global real* unused) {
  if (cell->flag & (SOLID | LISTED)) return;
  real f[Q];
  receive(cell, f);
  relax(f, &cell->fluid);
  send(cell, f);
}
OPERATOR(collide, real)
