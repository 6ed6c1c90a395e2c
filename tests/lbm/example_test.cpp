// The examples of docs/lbm.md.

#include <cmath>
#include <kiln/lbm/solver.hpp>

#include "test_support.hpp"

namespace {

namespace lbm = kiln::lbm;

TEST_CASE("the manual's Couette flow is linear") {
  kiln::test::for_each_device([](const kiln::Device& device) {
    lbm::Setup setup{.size = {4, 16, 1}, .viscosity = 0.1};
    setup.sides[lbm::y_low] = lbm::Side::wall();
    setup.sides[lbm::y_high] = lbm::Side::moving_wall({0.08, 0, 0});
    lbm::Solver solver(device, setup);
    solver.step(3001);
    std::vector<lbm::Moments> field = solver.field();

    for (int y = 0; y < 16; ++y)
      CHECK(std::abs(field[4 * y].velocity[0] - 0.005 * (y + 0.5)) < 1e-5);
  });
}

constexpr const char* porous_source = R"(
INLINE void porous(const Cell* cell, global const real* friction) {
  real f[Q];
  receive(cell, f);
  Fluid fluid = cell->fluid;
  const Moments m = moments(f, &fluid, 0.5f);
  UNROLLED for (int axis = 0; axis < 3; ++axis) fluid.force[axis] -= *friction * m.u[axis];
  relax(f, &fluid);
  send(cell, f);
}
OPERATOR(porous, const real)
)";

TEST_CASE("the manual's own operator follows Darcy's law") {
  kiln::test::for_each_device([](const kiln::Device& device) {
    lbm::Setup setup{.size = {16, 2, 1}, .force = {1e-4, 0, 0}};
    const auto left_half = [](const lbm::Point& cell) { return cell[0] < 8; };
    setup.regions.push_back({"porous", porous_source, left_half, {0.02}});
    lbm::Solver solver(device, setup);
    solver.step(2000);

    // The friction in one half balances the force on both.
    CHECK(solver.field()[12].velocity[0] / (2 * 1e-4 / 0.02) == doctest::Approx(1).epsilon(0.01));
  });
}

}  // namespace
