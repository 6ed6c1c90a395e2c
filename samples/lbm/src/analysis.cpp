#include <algorithm>
#include <cmath>
#include <kiln/lbm/analysis.hpp>

namespace kiln::lbm {
namespace {

double norm(const Vector& v) { return std::sqrt(v[0] * v[0] + v[1] * v[1] + v[2] * v[2]); }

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

}  // namespace kiln::lbm
