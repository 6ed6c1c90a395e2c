// The operators. The first two advance a cell by a step; the rest set or read it between steps.

// The fluid, with resting walls and obstacles. It leaves LISTED cells to their own operators.
INLINE void collide(const Cell* cell, global real* unused) {
  if (cell->flag & (SOLID | LISTED)) return;
  real f[Q];
  receive(cell, f);
  relax(f, &cell->fluid);
  send(cell, f);
}
OPERATOR(collide, real)

// What the host works out for a cell on a moving wall, an inlet or an outlet (see geometry.cpp).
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
// outflow that gives the cell the wanted density. Alone it is unstable at low viscosity.
INLINE void hold_pressure(real f[Q], global const Boundary* outlet, const Fluid* fluid) {
  const real normal[3] = {outlet->normal[0], outlet->normal[1], outlet->normal[2]};
  if (dot_product(normal, normal) == 0) return;
  UNROLLED for (int i = 1; i < Q; ++i) f[i] = c_dot(i, normal) < 0 ? f[opposite(i)] : f[i];
  const real speed = (moments(f, fluid, 0).excess - outlet->excess) / (1 + outlet->impedance);
  UNROLLED for (int i = 1; i < Q; ++i) f[i] -= c_dot(i, normal) < 0 ? 6 * weight(i) * speed : 0;
  regularise(f, fluid);
}

// The fluid beside moving walls, inlets and outlets.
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

// Momentum exchange: a population that bounces off an obstacle gives it twice its momentum.
INLINE void drag(const Cell* cell, global real* forces) {
  real force[3] = {0};
  UNROLLED for (int i = 1; i < Q; ++i) {
    if (!has(cell->obstacles, i)) continue;
    const real momentum = 2 * load(slot(cell, i), 0);
    UNROLLED for (int axis = 0; axis < AXES; ++axis) force[axis] += times(c[i][axis], momentum);
  }
  UNROLLED for (int axis = 0; axis < 3; ++axis) forces[3 * cell->position + axis] = force[axis];
}
OPERATOR(drag, real)

// `pack` copies out what a cell last sent in the directions whose bits `option` has, and `unpack`
// sends it again. The form is the same after a tick and a tock; it serves checkpoints and halos.
INLINE void pack(const Cell* cell, global storage* packed) {
  size_t at = (size_t)cell->position * popcount(cell->option);
  UNROLLED for (int i = 0; i < Q; ++i) {
    if (has(cell->option, i)) store(packed, at++, cell->flag & SOLID ? 0 : load(slot(cell, i), 0));
  }
}
OPERATOR(pack, storage)

INLINE void unpack(const Cell* cell, global const storage* packed) {
  if (cell->flag & SOLID) return;
  size_t at = (size_t)cell->position * popcount(cell->option);
  UNROLLED for (int i = 0; i < Q; ++i) {
    if (has(cell->option, i)) store(slot(cell, i), 0, load(packed, at++));
  }
}
OPERATOR(unpack, const storage)
