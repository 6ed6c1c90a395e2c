#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <kiln/lbm/analysis.hpp>

namespace kiln::lbm {
namespace {

constexpr std::size_t least_cycles = 5;
constexpr std::size_t reported_cycles = 3;
constexpr double least_samples_in_cycle = 6;

/// From one rise of the lift to the next.
struct Cycle {
  double start;
  double period;
  double drag = 0;  ///< The mean, as `lift` is.
  double lift = 0;
  double amplitude = 0;  ///< Of a sine with the lift's variance, which noise hardly changes.
};

std::span<const Load> since(std::span<const Load> history, double time) {
  return {std::ranges::lower_bound(history, time, {}, &Load::time), history.end()};
}

/// The times at which the lift rises through `level`, having been `margin` below it.
std::vector<double> rising_times(std::span<const Load> history, double level, double margin) {
  std::vector<double> times;
  bool was_low = false;
  for (std::size_t at = 1; at < history.size(); ++at) {
    const Load& before = history[at - 1];
    const Load& after = history[at];
    was_low = was_low || before.lift < level - margin;
    if (!was_low || after.lift < level) continue;
    const double share = (level - before.lift) / (after.lift - before.lift);
    times.push_back(std::lerp(double(before.time), double(after.time), share));
    was_low = false;
  }
  return times;
}

Cycle measure_cycle(std::span<const Load> history, double start, double end) {
  Cycle cycle{start, end - start};
  double square = 0;
  for (auto at = history.size() - since(history, start).size();
       at < history.size() && double(history[at - 1].time) < end; ++at) {
    const Load& before = history[at - 1];
    const Load& after = history[at];
    const double weight =
        (std::min(double(after.time), end) - std::max(double(before.time), start)) / cycle.period;
    cycle.drag += weight * (before.drag + after.drag) / 2;
    cycle.lift += weight * (before.lift + after.lift) / 2;
    square += weight * (before.lift * before.lift + after.lift * after.lift) / 2;
  }
  cycle.amplitude = std::sqrt(2 * std::max(0.0, square - cycle.lift * cycle.lift));
  return cycle;
}

/// The most cells in a row along y that are solid, among those that touch neither side.
double thickest_obstacle(const Setup& setup) {
  std::int64_t thickest = 0;
  for (std::int64_t column = 0; column < setup.size[0] * setup.size[2]; ++column) {
    std::int64_t run = 0;
    for (std::int64_t y = 0; y < setup.size[1]; ++y) {
      const bool solid = setup.is_solid({column % setup.size[0], y, column / setup.size[0]});
      if (!solid && run < y) thickest = std::max(thickest, run);
      run = solid ? run + 1 : 0;
    }
  }
  return double(thickest);
}

/// Sound can ring between the walls for hundreds of cycles, so evenness does not rule it out. But
/// a body of thickness D sheds less often than U / 2D, and only if U D / viscosity exceeds 40.
bool is_sound(double period, const Case& flow) {
  const Setup& setup = flow.setup;
  if (period > 4 * double(setup.size[1]) / speed_of_sound) return false;
  const double thickness =
      std::max(thickest_obstacle(setup), 40 * setup.viscosity / flow.peak_speed);
  return period < 2 * thickness / flow.peak_speed;
}

/// Says how the cycles differ, or nothing if they are alike.
std::string unevenness(std::span<const Cycle> cycles) {
  const auto spread = [&](double Cycle::* value) {
    const auto [low, high] = std::ranges::minmax(cycles, {}, value);
    return high.*value - low.*value;
  };
  const Cycle& last = cycles.back();
  const double change = last.amplitude / cycles.front().amplitude - 1;
  const bool one_way = std::ranges::is_sorted(cycles, std::less(), &Cycle::amplitude) ||
                       std::ranges::is_sorted(cycles, std::greater(), &Cycle::amplitude);
  if (one_way && std::abs(change) > 0.015) {
    return fmt::format("the lift's swing is {}, by {:.1f}% in the last {} cycles; give more steps",
                       change > 0 ? "still growing" : "dying away", 100 * std::abs(change),
                       cycles.size());
  }
  const double periods = spread(&Cycle::period) / last.period;
  const double swings = spread(&Cycle::amplitude) / last.amplitude;
  if (periods > 0.04 || swings > 0.05) {
    return fmt::format(
        "the lift is irregular: its last {} cycles differ by {:.1f}% in length and {:.1f}% in "
        "swing",
        cycles.size(), 100 * periods, 100 * swings);
  }
  if (spread(&Cycle::lift) > 0.05 * last.amplitude ||
      spread(&Cycle::drag) > 0.02 * std::max(std::abs(last.drag), last.amplitude)) {
    return "the mean drag or lift is still drifting; give more steps";
  }
  return {};
}

}  // namespace

Wake judge_wake(std::span<const Load> history, const Case& flow) {
  const auto none = [](std::string reason) { return Wake{std::nullopt, std::move(reason)}; };
  const auto finite = [](const Load& load) { return std::isfinite(load.drag + load.lift); };
  if (!std::ranges::all_of(history, finite)) return none("the forces are not finite");
  if (double(history.size()) < least_cycles * least_samples_in_cycle) {
    return none("the run is too short to tell; give more steps");
  }

  const auto end = double(history.back().time);
  const double late = std::lerp(double(history.front().time), end, 0.75);
  const auto [low, high] = std::ranges::minmax(since(history, late), {}, &Load::lift);
  const double swing = high.lift - low.lift;
  if (swing < std::max(0.015 * std::abs(history.back().drag), 1e-4)) {
    return none("the lift is steady");
  }
  const std::vector<double> times = rising_times(history, low.lift + swing / 2, swing / 4);
  if (times.size() <= least_cycles) {
    return none(fmt::format("the lift has made {} of the {} cycles that it takes; give more steps",
                            times.empty() ? 0 : times.size() - 1, least_cycles));
  }

  // A long run shows a slow change that a few cycles would hide.
  std::vector<Cycle> cycles;
  for (std::size_t at = 1; at < times.size(); ++at) {
    if (times[at - 1] < late && at + least_cycles < times.size()) continue;
    cycles.push_back(measure_cycle(history, times[at - 1], times[at]));
  }
  const double start = cycles[cycles.size() - reported_cycles].start;
  const double period = (times.back() - start) / reported_cycles;
  const std::span<const Load> reported = since(history, start);
  if (end - times.back() > 1.25 * period) return none("the lift has stopped swinging evenly");
  if (double(reported.size()) * period < least_samples_in_cycle * (end - start)) {
    return none("the lift changes too fast for its samples, as noise and sound do");
  }
  if (is_sound(period, flow)) {
    return none(fmt::format(
        "the lift swings every {:.0f} steps, which is sound: the obstacles cannot shed so fast",
        period));
  }
  if (std::string reason = unevenness(cycles); !reason.empty()) return none(std::move(reason));
  return {Shedding{flow.length / flow.speed / period,
                   std::ranges::max(reported, {}, &Load::drag).drag,
                   std::ranges::max(reported, {}, &Load::lift).lift}};
}

std::optional<Shedding> find_shedding(std::span<const Load> history, const Case& flow) {
  return judge_wake(history, flow).shedding;
}

}  // namespace kiln::lbm
