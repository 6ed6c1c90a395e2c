#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <kiln/error.hpp>
#include <kiln/lbm/run.hpp>
#include <random>

namespace kiln::lbm {
namespace {

/// A few thousand cells, spread over the grid, that stand for the whole. An instability spreads at
/// a cell a step and soon reaches one.
std::vector<Point> sample_cells(const Point& size) {
  const std::int64_t cells = cell_count(size);
  const std::int64_t gap = (cells + 4095) / 4096;
  std::mt19937_64 random;  // Evenly spaced cells could all lie in one column.
  std::vector<Point> sample;
  for (std::int64_t first = 0; first < cells; first += gap) {
    sample.push_back(point_at(std::min(first + std::int64_t(random() % gap), cells - 1), size));
  }
  return sample;
}

double squared_distance(const Vector& a, const Vector& b) {
  const Vector d{a[0] - b[0], a[1] - b[1], a[2] - b[2]};
  return d[0] * d[0] + d[1] * d[1] + d[2] * d[2];
}

void check_health(std::span<const Moments> sample, std::uint64_t from, std::uint64_t to) {
  const auto healthy = [](const Moments& cell) {
    return std::isfinite(cell.density) && squared_distance(cell.velocity, {}) < 1;
  };
  if (std::ranges::all_of(sample, healthy)) return;
  throw divergence(fmt::format("between steps {} and {}", from, to));
}

/// Follows the change of the sample from one flow time to the next.
class Convergence {
 public:
  explicit Convergence(const Case& flow) : speed_(flow.speed) {
    // The flow changes on the shorter of the convective and viscous time scales. The period is
    // even because the lattice has a mode that flips with every step.
    const double convective = flow.length / flow.speed;
    const double viscous = 0.1 * flow.length * flow.length / flow.setup.viscosity;
    period_ = 2 * std::uint64_t(std::clamp(std::min(convective, viscous) / 2, 1.0, 1e15));
  }

  [[nodiscard]] std::uint64_t period() const { return period_; }
  [[nodiscard]] std::optional<double> residual() const { return residual_; }
  [[nodiscard]] bool stalled() const { return since_best_ >= patience; }

  void add(std::vector<Moments> sample) {
    if (!previous_.empty()) {
      double sum = 0;
      for (std::size_t at = 0; at < sample.size(); ++at) {
        sum += squared_distance(sample[at].velocity, previous_[at].velocity);
        sum += std::pow(speed_of_sound * (sample[at].density - previous_[at].density), 2);
      }
      const double residual = std::sqrt(sum / double(sample.size())) / speed_;
      fall_ = residual_ ? std::log(*residual_ / residual) : 0;
      residual_ = residual;
      since_best_ = residual < 0.99 * best_ ? 0 : since_best_ + 1;
      if (since_best_ == 0) best_ = residual;
    }
    previous_ = std::move(sample);
  }

  /// When the residual will reach `tolerance`, in steps from the last sample, if it falls on.
  [[nodiscard]] std::optional<double> steps_to(double tolerance) const {
    if (!(fall_ > 0)) return std::nullopt;
    return std::ceil(std::log(*residual_ / tolerance) / fall_) * double(period_);
  }

 private:
  static constexpr int patience = 50;

  double speed_;
  std::uint64_t period_;
  std::vector<Moments> previous_;
  std::optional<double> residual_;
  double fall_ = 0;
  double best_ = HUGE_VAL;
  int since_best_ = 0;
};

/// Steps in batches that are long enough to keep the device busy and short enough to report often.
class Pacer {
 public:
  void step(Solver& solver, std::uint64_t most) {
    const std::uint64_t count = std::min(most, batch_);
    const auto start = std::chrono::steady_clock::now();
    solver.step(count);
    solver.finish();
    const double seconds =
        solver.ranks().from_root(Seconds(std::chrono::steady_clock::now() - start).count());
    // The first tick and tock may include a driver's compiling, so later ones replace them.
    if (taken_ == warm_up) steps_ = seconds_ = 0;
    taken_ += count;
    steps_ += double(count);
    seconds_ += seconds;
    batch_ = taken_ < warm_up ? warm_up - taken_
                              : std::uint64_t(std::clamp(0.2 * steps_per_second(), 2.0, 1000.0));
  }

  [[nodiscard]] double steps_per_second() const { return seconds_ > 0 ? steps_ / seconds_ : 0; }
  [[nodiscard]] bool warm() const { return taken_ > warm_up; }

 private:
  static constexpr std::uint64_t warm_up = 2;

  std::uint64_t batch_ = warm_up;
  std::uint64_t taken_ = 0;
  double steps_ = 0;
  double seconds_ = 0;
};

std::uint64_t steps_to_next_event(std::uint64_t time, const Plan& plan, std::uint64_t period) {
  std::uint64_t steps = period - time % period;
  if (plan.end) steps = std::min(steps, *plan.end - time);
  for (const Observer& observer : plan.observers) {
    steps = std::min(steps, observer.period - time % observer.period);
  }
  return steps;
}

Status status_of(const Solver& solver, const Plan& plan, const Pacer& pacer,
                 const Convergence& convergence) {
  const std::uint64_t time = solver.time();
  const double pace = pacer.steps_per_second();
  Status status{time, pace * double(cell_count(solver.setup().size)) / 1e6, convergence.residual()};
  if (plan.end) {
    status.seconds_left = double(*plan.end - time) / pace;
  } else if (const auto steps = convergence.steps_to(plan.tolerance)) {
    status.seconds_left = std::max(0.0, *steps - double(time % convergence.period())) / pace;
  }
  return status;
}

}  // namespace

Error divergence(std::string_view when) {
  return {
      ErrorCode::execution_failed,
      fmt::format("the flow diverged {}; use more cells, a lower Reynolds number or a lower speed",
                  when)};
}

Outcome run(Solver& solver, const Case& flow, const Plan& plan) {
  if (std::ranges::any_of(plan.observers, [](const Observer& one) { return one.period == 0; })) {
    throw Error(ErrorCode::invalid_argument, "an observer's period must be at least 1 step");
  }
  const std::vector<Point> cells = sample_cells(solver.setup().size);
  Convergence convergence(flow);
  Pacer pacer;
  Status status{solver.time()};
  while (!plan.end || status.time < *plan.end) {
    pacer.step(solver, steps_to_next_event(status.time, plan, convergence.period()));
    std::vector<Moments> sample = solver.probe(cells);
    check_health(sample, status.time, solver.time());
    if (solver.time() % convergence.period() == 0) convergence.add(std::move(sample));
    status = status_of(solver, plan, pacer, convergence);

    for (const Observer& observer : plan.observers) {
      if (status.time % observer.period == 0) observer.call();
    }
    if (!plan.end && status.residual.value_or(HUGE_VAL) < plan.tolerance) {
      return {Ending::converged, status};
    }
    if (!plan.end && convergence.stalled()) return {Ending::stalled, status};
    if (plan.progress && pacer.warm() && solver.ranks().any(!plan.progress(status))) {
      return {Ending::stopped, status};
    }
  }
  return {Ending::finished, status};
}

}  // namespace kiln::lbm
