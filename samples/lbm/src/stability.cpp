#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <kiln/error.hpp>
#include <kiln/lbm/cases.hpp>

namespace kiln::lbm {
namespace {

void check_speed(const Case& flow) {
  constexpr double limit = 0.3;
  if (flow.peak_speed <= limit) return;
  throw Error(ErrorCode::invalid_argument,
              fmt::format("unstable: a speed of {:.3g} cells a step reaches Mach {:.2f}; use at "
                          "most {:.3g}, or a third of that for accurate results",
                          flow.speed, flow.peak_speed / speed_of_sound,
                          limit * flow.speed / flow.peak_speed));
}

/// The highest speed over viscosity at which such a flow has been seen to stay stable. BGK fails
/// first at a lid's corners, and TRT at an inlet.
double cell_reynolds_limit(const Setup& setup, Collision collision) {
  const auto any_side = [&](auto test) { return std::ranges::any_of(setup.sides, test); };
  const bool bgk = collision == Collision::bgk;
  if (any_side([](const Side& side) { return side.kind == Side::Kind::outlet; }))
    return bgk ? 30 : 12;
  if (any_side([](const Side& side) { return bool(side.velocity); })) return bgk ? 15 : 25;
  return bgk ? 100 : 60;
}

void check_resolution(const Case& flow) {
  const Setup& setup = flow.setup;
  const auto excess_with = [&](Collision collision) {
    return flow.peak_speed / setup.viscosity / cell_reynolds_limit(setup, collision) * (1 - 1e-12);
  };
  const double excess = excess_with(setup.collision);
  if (excess <= 1) return;
  const Collision other = setup.collision == Collision::bgk ? Collision::trt : Collision::bgk;
  throw Error(
      ErrorCode::invalid_argument,
      fmt::format("unstable: {} cells are too few for Re {:g} (the relaxation time would be "
                  "{:.4f}); use a size of at least {}, {}or Re of at most {}",
                  flow.length, flow.reynolds(), setup.even_relaxation_time(),
                  std::ceil(flow.length * excess),
                  excess_with(other) <= 1 ? fmt::format("the {} collision, ", name(other)) : "",
                  std::floor(flow.reynolds() / excess)));
}

/// A population has 11 significant bits in half, and a force that adds less is rounded away.
void check_force(const Case& flow) {
  const auto [x, y, z] = flow.setup.force;
  const double force = std::hypot(x, y, z);
  if (flow.setup.precision != Precision::f16 || force == 0 || force >= flow.speed / 1000) return;
  throw Error(ErrorCode::invalid_argument,
              fmt::format("a body force of {:.2g} beside a speed of {:.2g} is lost to rounding in "
                          "half precision; use float, or drive the flow by an inlet",
                          force, flow.speed));
}

}  // namespace

void check_stability(const Case& flow) {
  check_speed(flow);
  check_resolution(flow);
  check_force(flow);
}

}  // namespace kiln::lbm
