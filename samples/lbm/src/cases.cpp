#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <kiln/error.hpp>
#include <kiln/lbm/cases.hpp>
#include <numbers>

namespace kiln::lbm {
namespace {

void check_parameters(const Parameters& parameters) {
  const auto refuse = [](const std::string& complaint) {
    throw Error(ErrorCode::invalid_argument, complaint);
  };
  if (!std::isfinite(parameters.reynolds) || parameters.reynolds <= 0) {
    refuse(fmt::format("the Reynolds number must be above 0, not {}", parameters.reynolds));
  }
  if (parameters.size < 2 || parameters.size > 1'000'000'000) {
    refuse(fmt::format("the size must be from 2 to 10^9 cells, not {}", parameters.size));
  }
  if (parameters.speed && !(std::isfinite(*parameters.speed) && *parameters.speed > 0)) {
    refuse(fmt::format("the speed must be above 0, not {}", *parameters.speed));
  }
}

/// What all cases share: a periodic box whose usual length and height are given in units of L.
Case open_box(const Parameters& parameters, double usual_speed, double length, double height) {
  check_parameters(parameters);
  const auto scale = double(parameters.size);
  // Errors grow with the relaxation time, so the default speed keeps that at 1 or less.
  const double speed =
      parameters.speed.value_or(std::min(usual_speed, parameters.reynolds / (6 * scale)));
  const bool deep = dimensions(parameters.lattice) == 3;
  const std::int64_t rows = std::llround(height * scale);
  double columns = length * scale;
  double layers = deep ? scale : 1;
  if (const auto& mask = parameters.mask; mask && !mask->axes().empty()) {
    const double zoom = double(rows) / double(mask->height());
    columns = zoom * double(mask->width());
    if (deep && mask->depth() > 1) layers = zoom * double(mask->depth());
  }
  Setup setup{
      .lattice = parameters.lattice,
      .precision = parameters.precision,
      .collision = parameters.collision.value_or(Collision::bgk),
      .size = {parameters.length.value_or(std::max(1LL, std::llround(columns))), rows,
               parameters.depth.value_or(std::max(1LL, std::llround(layers)))},
      .viscosity = speed * scale / parameters.reynolds,
  };
  validate(setup);
  if (parameters.mask) setup.solid = parameters.mask->stretched_over(setup.size);
  return {.setup = std::move(setup), .length = scale, .speed = speed, .peak_speed = speed};
}

/// Plane Poiseuille flow between walls at y = 0 and y = `height`.
struct Poiseuille {
  double height;
  double peak_speed;

  Vector operator()(const Vector& position) const {
    return {4 * peak_speed * position[1] * (height - position[1]) / (height * height), 0, 0};
  }
  /// The force, or fall in pressure over a cell, that keeps it going.
  [[nodiscard]] double gradient(double viscosity) const {
    return 8 * viscosity * peak_speed / (height * height);
  }
};

/// Leads `inflow` from an inlet to an outlet, and starts with it everywhere.
void feed(Setup& setup, const Poiseuille& inflow) {
  setup.sides[x_low] = Side::inlet(inflow);
  setup.sides[x_high] = Side::absorbing_outlet(inflow);
  setup.initially = [inflow, gradient = inflow.gradient(setup.viscosity),
                     outlet = double(setup.size[0]) - 0.5](const Vector& position) {
    return Moments{1 + 3 * gradient * (outlet - position[0]), inflow(position)};
  };
}

/// Adds a vortex to the initial state. An eddy behind a body starts it shedding at once.
void stir(Setup& setup, double x, double y, double radius, double speed) {
  setup.initially = [=, calm = setup.initially](const Vector& position) {
    const double dx = (position[0] - x) / radius;
    const double dy = (position[1] - y) / radius;
    const double swirl = speed * std::exp(0.5 * (1 - dx * dx - dy * dy));
    Moments moments = calm(position);
    moments.velocity[0] -= swirl * dy;
    moments.velocity[1] += swirl * dx;
    return moments;
  };
}

}  // namespace

Case cavity(const Parameters& parameters) {
  Case flow = open_box(parameters, 0.1, 1, 1);
  flow.setup.collision = parameters.collision.value_or(Collision::trt);
  std::fill_n(flow.setup.sides.begin(), 2 * dimensions(parameters.lattice), Side::wall());
  flow.setup.sides[y_high] = Side::moving_wall({flow.speed, 0, 0});
  return flow;
}

Case channel(const Parameters& parameters, Drive drive) {
  const auto& mask = parameters.mask;
  Case flow =
      open_box(parameters, 0.1, mask ? double(mask->width()) / double(mask->height()) : 2, 1);
  Setup& setup = flow.setup;
  const Poiseuille poiseuille{flow.length, flow.speed};
  setup.sides[y_low] = setup.sides[y_high] = Side::wall();
  if (drive == Drive::inlet) {
    feed(setup, poiseuille);
  } else {
    setup.force[0] = poiseuille.gradient(setup.viscosity);
  }
  if (!mask) flow.exact = [=](const Vector& position, double) { return poiseuille(position); };
  return flow;
}

Case taylor_green(const Parameters& parameters) {
  if (parameters.length.value_or(parameters.size) != parameters.size) {
    throw Error(ErrorCode::invalid_argument, "the Taylor-Green box is square; give only its size");
  }
  Parameters square = parameters;
  square.length = parameters.size;
  Case flow = open_box(square, 0.05, 1, 1);
  const double k = 2 * std::numbers::pi / flow.length;
  const double decay_rate = 2 * flow.setup.viscosity * k * k;
  const auto exact = [=, speed = flow.speed](const Vector& position, double time) {
    const double amplitude = speed * std::exp(-decay_rate * time);
    const double x = k * position[0];
    const double y = k * position[1];
    return Vector{-amplitude * std::cos(x) * std::sin(y), amplitude * std::sin(x) * std::cos(y), 0};
  };
  flow.setup.initially = [=, speed = flow.speed](const Vector& position) {
    const double waves = std::cos(2 * k * position[0]) + std::cos(2 * k * position[1]);
    return Moments{1 - 0.75 * speed * speed * waves, exact(position, 0)};
  };
  if (!parameters.mask) flow.exact = exact;
  flow.duration = std::llround(std::numbers::ln2 / decay_rate);  // Until the speed has halved.
  return flow;
}

Case cylinder(const Parameters& parameters) {
  Case flow = open_box(parameters, 0.05, 22, 4.1);
  Setup& setup = flow.setup;
  const double diameter = flow.length;
  flow.peak_speed = 1.5 * flow.speed;
  flow.duration = std::llround(60 * diameter / flow.speed);
  setup.sides[y_low] = setup.sides[y_high] = Side::wall();
  feed(setup, {double(setup.size[1]), flow.peak_speed});
  if (parameters.mask) return flow;

  if (double(setup.size[0]) < 5 * diameter) {
    throw Error(
        ErrorCode::invalid_argument,
        fmt::format("a length of {} cells leaves no room behind the cylinder; use at least {}",
                    setup.size[0], 5 * parameters.size));
  }
  setup.solid = [diameter](const Point& cell) {
    const Vector position = centre(cell);
    return std::hypot(position[0] - 2 * diameter, position[1] - 2 * diameter) < diameter / 2;
  };
  stir(setup, 3.3 * diameter, 2 * diameter, 0.4 * diameter, 0.5 * flow.speed);
  return flow;
}

}  // namespace kiln::lbm
