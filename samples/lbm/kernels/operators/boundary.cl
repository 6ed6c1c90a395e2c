// A step of the fluid beside moving walls, inlets and outlets.

// What the host works out for each cell (see geometry.cpp).
typedef struct {
  real push[Q];    // What a moving wall or an inlet adds to each population that arrives.
  real normal[3];  // Points out through the outlet. Zero if there is none.
  real excess;     // The outlet holds the density at 1 + excess + impedance * speed.
  real impedance;
} Boundary;

// Drops all that a cell's density, velocity and stress do not account for.
INLINE void regularise(real f[Q], const Fluid* fluid) {
  const Moments m = moments(f, fluid, 0);
  real stress[3][3] = {{0}};
  UNROLLED for (int i = 1; i < Q; ++i) {
    const real departure = f[i] - equilibrium(i, &m);
    UNROLLED for (int a = 0; a < AXES; ++a) {
      UNROLLED for (int b = 0; b < AXES; ++b) stress[a][b] += times(c[i][a] * c[i][b], departure);
    }
  }
  const real trace = stress[0][0] + stress[1][1] + stress[2][2];
  UNROLLED for (int i = 0; i < Q; ++i) {
    const real along[3] = {c_dot(i, stress[0]), c_dot(i, stress[1]), c_dot(i, stress[2])};
    f[i] = equilibrium(i, &m) + weight(i) * (4.5f * c_dot(i, along) - 1.5f * trace);
  }
}

// Zou and He's condition: each population from beyond the outlet mirrors its opposite, less the
// outflow that gives the cell the wanted density. Regularising keeps it stable at low viscosity.
INLINE void hold_pressure(real f[Q], global const Boundary* outlet, const Fluid* fluid) {
  const real normal[3] = {outlet->normal[0], outlet->normal[1], outlet->normal[2]};
  if (dot_product(normal, normal) == 0) return;
  const real bounced = moments(f, fluid, 0).excess;
  UNROLLED for (int i = 1; i < Q; ++i) f[i] = c_dot(i, normal) < 0 ? f[opposite(i)] : f[i];
  const real mirrored = moments(f, fluid, 0).excess;
  // The two agree in a smooth flow. Their mean damps a momentum that flips from cell to cell and
  // from step to step, which the lattice would otherwise keep for ever.
  const real speed = (0.5f * (bounced + mirrored) - outlet->excess) / (1 + outlet->impedance);
  UNROLLED for (int i = 1; i < Q; ++i) f[i] -= c_dot(i, normal) < 0 ? 6 * weight(i) * speed : 0;
  regularise(f, fluid);
}

INLINE void boundary(const Cell* cell, global const Boundary* boundaries) {
  if (cell->flag & SOLID) return;
  global const Boundary* own = boundaries + cell->position;
  real f[Q];
  receive(cell, f);
  UNROLLED for (int i = 1; i < Q; ++i) f[i] += own->push[i];
  hold_pressure(f, own, &cell->fluid);
  relax(f, &cell->fluid);
  send(cell, f);
}
OPERATOR(boundary, const Boundary)
