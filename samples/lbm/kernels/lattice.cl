// The lattice and the collision: the arithmetic of one cell, with no word of where it is stored.
//
// Defines:  Q     the number of directions: 9 (D2Q9), 19 (D3Q19) or 27 (D3Q27)
//           BITS  the size of a stored population: 16 (computed in float), 32 or 64
//
// A population is kept as its difference from the fluid at rest, f_i - w_i, so that all its digits
// describe the flow.

#if BITS == 64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double real;
#else
typedef float real;
#endif

// Once everything is inlined and unrolled, the tables below are constants in the code and a cell's
// populations live in registers.
#define INLINE static inline __attribute__((always_inline))
#define UNROLLED _Pragma("unroll")

// D2Q9 is the first 9 of these and D3Q19 the first 19. Each odd direction precedes its opposite.
constant int c[27][3] = {
    {0, 0, 0},
    {1, 0, 0},  {-1, 0, 0},   {0, 1, 0},  {0, -1, 0},
    {1, 1, 0},  {-1, -1, 0},  {1, -1, 0}, {-1, 1, 0},
    {0, 0, 1},  {0, 0, -1},
    {1, 0, 1},  {-1, 0, -1},  {1, 0, -1}, {-1, 0, 1},
    {0, 1, 1},  {0, -1, -1},  {0, 1, -1}, {0, -1, 1},
    {1, 1, 1},  {-1, -1, -1}, {1, 1, -1}, {-1, -1, 1},
    {1, -1, 1}, {-1, 1, -1},  {-1, 1, 1}, {1, -1, -1},
};

INLINE int opposite(int i) { return i == 0 ? 0 : i % 2 == 1 ? i + 1 : i - 1; }

#if Q == 9
#define AXES 2
constant int weight_by_length[] = {96, 24, 6, 0};
#elif Q == 19
#define AXES 3
constant int weight_by_length[] = {72, 12, 6, 0};
#elif Q == 27
#define AXES 3
constant int weight_by_length[] = {64, 16, 4, 1};
#else
#error "define Q as 9, 19 or 27"
#endif

INLINE real weight(int i) {
  return weight_by_length[c[i][0] * c[i][0] + c[i][1] * c[i][1] + c[i][2] * c[i][2]] / (real)216;
}

// `sign * value`. A compiler must keep a product with 0 and a sum with +0, but drops a sum with -0.
INLINE real times(int sign, real value) { return sign == 0 ? -0.0f : sign > 0 ? value : -value; }

INLINE real c_dot(int i, const real* v) {
  return times(c[i][0], v[0]) + times(c[i][1], v[1]) + times(c[i][2], v[2]);
}

INLINE real dot_product(const real* a, const real* b) {
  return a[0] * b[0] + a[1] * b[1] + (AXES == 3 ? a[2] * b[2] : -0.0f);
}

typedef struct {
  real omega_even;  // The rate that sets the viscosity.
  real omega_odd;   // The second rate of TRT. BGK is the case where the two are equal.
  real force[3];
} Fluid;

typedef struct {
  real excess;  // The density less 1.
  real u[3];
} Moments;

// The force acts during the collision, so the velocity of a step lies half a force above the
// momentum before it (`shift` = 0.5) and half a force below the momentum after it (-0.5).
INLINE Moments moments(const real* f, const Fluid* fluid, real shift) {
  Moments m = {f[0], {shift * fluid->force[0], shift * fluid->force[1], shift * fluid->force[2]}};
  UNROLLED for (int i = 1; i < Q; i += 2) {
    m.excess += f[i] + f[i + 1];
    UNROLLED for (int axis = 0; axis < AXES; ++axis) {
      m.u[axis] += times(c[i][axis], f[i] - f[i + 1]);
    }
  }
  return m;
}

// The incompressible equilibrium of He and Luo, as the part that opposite directions share and the
// part whose sign differs.
INLINE real even_equilibrium(int i, const Moments* m) {
  const real cu = c_dot(i, m->u);
  return weight(i) * (m->excess - 1.5f * dot_product(m->u, m->u) + 4.5f * cu * cu);
}
INLINE real odd_equilibrium(int i, const Moments* m) { return 3 * weight(i) * c_dot(i, m->u); }
INLINE real equilibrium(int i, const Moments* m) {
  return even_equilibrium(i, m) + odd_equilibrium(i, m);
}

// Guo's forcing term.
INLINE void apply_force(real* f, const Moments* m, const Fluid* fluid) {
  const real work = dot_product(m->u, fluid->force);
  UNROLLED for (int i = 0; i < Q; ++i) {
    const real cf = c_dot(i, fluid->force);
    f[i] += weight(i) * ((1 - fluid->omega_even / 2) * (9 * c_dot(i, m->u) * cf - 3 * work) +
                         (1 - fluid->omega_odd / 2) * 3 * cf);
  }
}

// The collision: the even and odd parts of each pair relax at their own rates.
INLINE void relax(real* f, const Fluid* fluid) {
  const Moments m = moments(f, fluid, 0.5f);
  f[0] += fluid->omega_even * (even_equilibrium(0, &m) - f[0]);
  UNROLLED for (int i = 1; i < Q; i += 2) {
    const real even = fluid->omega_even * (even_equilibrium(i, &m) - 0.5f * (f[i] + f[i + 1]));
    const real odd = fluid->omega_odd * (odd_equilibrium(i, &m) - 0.5f * (f[i] - f[i + 1]));
    f[i] += even + odd;
    f[i + 1] += even - odd;
  }
  if (fluid->force[0] != 0 || fluid->force[1] != 0 || fluid->force[2] != 0) {
    apply_force(f, &m, fluid);
  }
}
