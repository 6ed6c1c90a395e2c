#include <kiln/lbm/solver.hpp>

/// The mass of six cells of fluid at rest.
double compute() {
  kiln::lbm::Solver solver(kiln::open_device(), {.size = {3, 2, 1}, .viscosity = 0.1});
  solver.step();
  double mass = 0;
  for (const kiln::lbm::Moments& cell : solver.field()) mass += cell.density;
  return mass;
}
