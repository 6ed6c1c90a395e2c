#include <algorithm>
#include <cmath>
#include <kiln/lbm/analysis.hpp>

namespace kiln::lbm {
namespace {

double norm(const Vector& v) { return std::sqrt(v[0] * v[0] + v[1] * v[1] + v[2] * v[2]); }

/// The times at which the lift rises through `level`.
std::vector<double> rising_times(std::span<const Load> history, double level) {
  std::vector<double> times;
  for (std::size_t at = 1; at < history.size(); ++at) {
    const Load& before = history[at - 1];
    const Load& after = history[at];
    if (before.lift >= level || after.lift < level) continue;
    const double share = (level - before.lift) / (after.lift - before.lift);
    times.push_back(std::lerp(double(before.time), double(after.time), share));
  }
  return times;
}

}  // namespace

Summary summarise(const Solver& solver, const Case& flow) {
  const Setup& setup = solver.setup();
  Summary summary;
  double cells = 0;
  double excess = 0;
  double error_squared = 0;
  double exact_squared = 0;
  solver.scan([&](std::int64_t index, std::span<const Moments> part) {
    for (const auto& [density, u] : part) {
      const std::int64_t here = index++;
      if (setup.solid && setup.solid(point_at(here, setup.size))) continue;
      const double speed = norm(u);
      summary.peak_speed = std::max(summary.peak_speed, std::isnan(speed) ? HUGE_VAL : speed);
      cells += 1;
      excess += density - 1;
      if (!flow.exact) continue;
      const Vector exact = flow.exact(centre(point_at(here, setup.size)), double(solver.time()));
      error_squared += std::pow(norm({u[0] - exact[0], u[1] - exact[1], u[2] - exact[2]}), 2);
      exact_squared += std::pow(norm(exact), 2);
    }
  });
  summary.mean_density += excess / std::max(cells, 1.0);
  if (flow.exact) summary.error = std::sqrt(error_squared / exact_squared);
  return solver.ranks().from_root(summary);
}

std::vector<ProfilePoint> profile(const Solver& solver, const Case& flow, int axis) {
  const Setup& setup = solver.setup();
  const int across = 1 - axis;
  const std::int64_t count = setup.size.at(axis);

  // The line runs between two cells wherever a size is even, so each point is a mean of four.
  std::vector<Point> cells;
  for (std::int64_t place = 0; place < count; ++place) {
    for (const int corner : {0, 1, 2, 3}) {
      Point cell{0, 0, (setup.size[2] - corner / 2) / 2};
      cell.at(axis) = place;
      cell.at(across) = (setup.size.at(across) - corner % 2) / 2;
      cells.push_back(cell);
    }
  }
  const std::vector<Moments> moments = solver.probe(cells);

  std::vector<ProfilePoint> points;
  const auto add_wall = [&](int high) {
    const Side& side = setup.sides.at(2 * axis + high);
    if (side.kind != Side::Kind::wall) return;
    Vector position{double(setup.size[0]) / 2, double(setup.size[1]) / 2,
                    double(setup.size[2]) / 2};
    position.at(axis) = double(high * count);
    const double velocity = side.velocity ? side.velocity(position).at(across) : 0;
    points.push_back({double(high), velocity / flow.speed});
  };
  add_wall(0);
  for (std::int64_t place = 0; place < count; ++place) {
    double sum = 0;
    for (const Moments& cell : std::span(moments).subspan(4 * place, 4)) {
      sum += cell.velocity.at(across);
    }
    points.push_back({(double(place) + 0.5) / double(count), sum / 4 / flow.speed});
  }
  add_wall(1);
  return points;
}

Load measure_load(const Solver& solver, const Case& flow) {
  const Vector force = solver.obstacle_force();
  const double unit = flow.speed * flow.speed * flow.length * double(flow.setup.size[2]) / 2;
  return {solver.time(), force[0] / unit, force[1] / unit};
}

std::optional<Shedding> find_shedding(std::span<const Load> history, const Case& flow) {
  constexpr std::size_t cycles = 3;
  constexpr double least_swing = 0.05;  // Less is the ripple of sound on a steady wake.
  if (history.empty()) return std::nullopt;
  const auto [low, high] =
      std::ranges::minmax(history.subspan(history.size() * 3 / 4), {}, &Load::lift);
  const std::vector<double> times = rising_times(history, (low.lift + high.lift) / 2);
  if (high.lift - low.lift < least_swing || times.size() <= cycles) return std::nullopt;

  const double start = times[times.size() - 1 - cycles];
  const double period = (times.back() - start) / cycles;
  const double last_period = times.back() - times[times.size() - 2];
  if (std::abs(last_period / period - 1) > 0.02) return std::nullopt;

  Shedding shedding{flow.length / flow.speed / period, -HUGE_VAL, -HUGE_VAL};
  for (const Load& load : history) {
    if (double(load.time) < start) continue;
    shedding.peak_drag = std::max(shedding.peak_drag, load.drag);
    shedding.peak_lift = std::max(shedding.peak_lift, load.lift);
  }
  return shedding;
}

}  // namespace kiln::lbm
