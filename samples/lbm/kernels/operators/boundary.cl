// A step of the fluid beside moving walls, inlets and outlets.

// What the host works out for each cell (see geometry.cpp).
typedef struct {
  real push[Q];    // What a moving wall or an inlet adds to each population that arrives.
  real normal[3];  // Points out through the outlet. Zero if there is none.
  real excess;     // The outlet holds the density at 1 + excess + impedance * speed.
  real impedance;
} Boundary;

// Rebuilds a cell from its density, velocity and shear stress. The stress would set an outlet
// oscillating at low viscosity, so below 0.02 it fades out too.
INLINE void regularise(real* f, const Fluid* fluid) {
  const Moments m = moments(f, fluid, 0);
  const real viscosity = (1 / fluid->omega_even - 0.5f) / 3;
  const real kept = min(50 * viscosity, (real)1);
  real shear[3] = {0};  // Between each axis and the next.
  UNROLLED for (int i = 0; i < Q; ++i) {
    const real departure = f[i] - equilibrium(i, &m);
    UNROLLED for (int a = 0; a < 3; ++a) shear[a] += times(c[i][a] * c[i][(a + 1) % 3], departure);
  }
  UNROLLED for (int i = 0; i < Q; ++i) {
    f[i] = equilibrium(i, &m);
    UNROLLED for (int a = 0; a < 3; ++a) {
      f[i] += times(c[i][a] * c[i][(a + 1) % 3], 9 * weight(i) * kept * shear[a]);
    }
  }
}

// Zou and He's condition: each population from beyond the outlet mirrors its opposite, less the
// outflow that gives the cell the wanted density.
INLINE void hold_pressure(real* f, global const Boundary* outlet, const Fluid* fluid) {
  const real normal[3] = {outlet->normal[0], outlet->normal[1], outlet->normal[2]};
  if (dot_product(normal, normal) == 0) return;
  const real bounced = moments(f, fluid, 0).excess;
  UNROLLED for (int i = 1; i < Q; ++i) f[i] = c_dot(i, normal) < 0 ? f[opposite(i)] : f[i];
  const real mirrored = moments(f, fluid, 0).excess;
  // The two agree in a smooth flow. A little of the first damps a momentum that flips from cell to
  // cell and from step to step, which the lattice would otherwise keep for ever.
  const real excess = mirrored + 0.125f * (bounced - mirrored);
  const real speed = (excess - outlet->excess) / (1 + outlet->impedance);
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
