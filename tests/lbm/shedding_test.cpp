#include <cmath>
#include <kiln/lbm/analysis.hpp>
#include <numbers>
#include <random>

#include "test_support.hpp"

namespace kiln::lbm {
namespace {

/// A function of the time in cycles.
using Signal = std::function<double(double)>;

double wave(double cycles) { return std::sin(2 * std::numbers::pi * cycles); }

/// A lift's history, under the cylinder's usual drag.
struct Trace {
  Signal lift = wave;
  double cycles = 12;
  double period = 800;  ///< A Strouhal number of 0.25.
  std::uint64_t interval = 10;
  Signal drag = [](double at) { return 3 + 0.1 * wave(2 * at); };

  [[nodiscard]] Wake judge(const Case& flow = cylinder({.size = 10, .speed = 0.05})) const {
    std::vector<Load> history;
    for (std::uint64_t time = 0; double(time) < cycles * period; time += interval) {
      history.push_back({time, drag(double(time) / period), lift(double(time) / period)});
    }
    Wake wake = judge_wake(history, flow);
    CHECK(wake.shedding.has_value() == wake.reason.empty());
    CHECK(wake.shedding.has_value() == find_shedding(history, flow).has_value());
    return wake;
  }
};

Signal growing(double rate) {
  return [rate](double at) { return std::exp(rate * at) * wave(at); };
}

TEST_CASE("shedding is read from the last cycles of the lift") {
  const Trace trace{.lift = [](double at) { return 0.4 + std::tanh(at) * wave(at); },
                    .cycles = 10,
                    .drag = [](double at) { return at < 2.5 ? 9 : 3 + 0.1 * wave(2 * at); }};
  const Shedding shedding = trace.judge().shedding.value();
  CHECK(shedding.strouhal == doctest::Approx(0.25));
  CHECK(shedding.peak_drag == doctest::Approx(3.1));
  CHECK(shedding.peak_lift == doctest::Approx(1.4));
}

TEST_CASE("settled shedding is found at any phase, with harmonics, noise and few samples") {
  std::mt19937 random(1);
  const auto between = [&](double low, double high) {
    return std::lerp(low, high, double(random() % 1000) / 1000);
  };
  for (int round = 0; round < 100; ++round) {
    CAPTURE(round);
    const double size = between(0.1, 3);
    const double mean = between(-2, 2);
    const double phase = between(0, 1);
    const auto lift = [&](double at) {
      return mean + size * (wave(at + phase) + 0.2 * wave(2 * at) + between(-0.02, 0.02));
    };
    const Trace trace{lift, between(7, 60), between(500, 1500), 10 + random() % 30};
    const Wake wake = trace.judge();
    REQUIRE_MESSAGE(wake.shedding, wake.reason);
    CHECK(std::abs(wake.shedding->strouhal * trace.period / 200 - 1) < 0.005);
  }
}

TEST_CASE("a lift that is not settled shedding has no Strouhal number, and a reason") {
  const std::vector<std::pair<Trace, const char*>> traces{
      {{.cycles = 0}, "too short"},
      {{.cycles = 4.5}, "of the 5 cycles"},
      {{[](double at) { return std::exp(-at / 5); }}, "of the 5 cycles"},
      {{[](double) { return 0.3; }}, "steady"},
      {{[](double at) { return 0.3 + 1e-3 * wave(at); }}, "steady"},
      {{growing(-1)}, "steady"},
      {{growing(-0.2)}, "dying away"},
      {{growing(-0.01)}, "dying away"},
      {{growing(-0.001), 200}, "dying away"},
      {{growing(0.01)}, "growing"},
      {{growing(0.1), 20}, "growing"},
      {{[](double at) { return at < 10.2 ? wave(at) : 0; }}, "stopped"},
      {{[](double at) { return wave(at) + 0.03 * at; }}, "drifting"},
      {{.drag = [](double at) { return 3 + std::exp(-at / 8); }}, "drifting"},
      {{[](double at) { return wave(at + 0.02 * at * at); }}, "irregular"},
      {{[](double at) { return wave(at) + 0.2 * wave(0.77 * at); }}, "irregular"},
      {{[](double at) { return (1 + 0.2 * wave(at / 2)) * wave(at); }}, "irregular"},
      {{.interval = 200}, "too fast"},
      {{[](double at) { return at < 11 ? wave(at) : NAN; }}, "not finite"}};
  for (std::size_t row = 0; row < traces.size(); ++row) {
    CAPTURE(row);
    CHECK_CONTAINS(traces[row].first.judge().reason, traces[row].second);
  }
}

TEST_CASE("noise is not shedding, however smooth") {
  for (unsigned seed = 0; seed < 200; ++seed) {
    CAPTURE(seed);
    std::mt19937 random(seed);
    std::array<double, 2> last{};
    const double memory = 0.1 * (seed % 10);
    const auto noise = [&](double) {
      const double kick = double(random() % 1000) / 1000 - 0.5;
      last = {kick + memory * (1.8 * last[0] - memory * last[1]), last[0]};
      return last[0];
    };
    CHECK(!Trace{noise, 1.0 + seed % 13}.judge().shedding);
  }
}

TEST_CASE("even ringing is sound, unless an obstacle is thin enough to shed that fast") {
  Case flow = cylinder({.reynolds = 1000, .size = 100, .speed = 0.05});
  const Trace ringing{.period = 2 * 410 / speed_of_sound};
  CHECK_CONTAINS(ringing.judge(flow).reason, "which is sound");
  flow.setup.solid = [](const Point& cell) {
    return cell[1] < 100 || (cell[0] == 200 && cell[1] >= 250 && cell[1] < 270);
  };
  CHECK(ringing.judge(flow).shedding);
  flow.setup.viscosity *= 30;
  CHECK_CONTAINS(ringing.judge(flow).reason, "which is sound");
}

}  // namespace
}  // namespace kiln::lbm
