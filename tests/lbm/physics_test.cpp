#include <algorithm>
#include <cmath>
#include <kiln/lbm/analysis.hpp>
#include <kiln/lbm/run.hpp>
#include <sstream>

#include "schemes.hpp"

namespace kiln::lbm {
namespace {

/// The largest distance of a centre line from a column of Ghia, Ghia and Shin's table.
double distance_from_ghia(const std::vector<ProfilePoint>& line, std::size_t column) {
  std::istringstream table(test::read_file(test::data_path("lbm/ghia1982.tsv")));
  std::string heading;
  std::getline(std::getline(table, heading), heading);
  double largest = 0;
  int rows = 0;
  for (std::array<double, 4> row{}; table >> row[0] >> row[1] >> row[2] >> row[3]; ++rows) {
    const auto above =
        std::ranges::lower_bound(line.begin() + 1, line.end(), row[0], {}, &ProfilePoint::place);
    const ProfilePoint& below = *(above - 1);
    const double share = (row[0] - below.place) / (above->place - below.place);
    const double u = std::lerp(below.value, above->value, share);
    largest = std::max(largest, std::abs(u - row.at(column)));
  }
  REQUIRE(rows == 17);
  return largest;
}

/// Runs a case to its end, and returns its error against the exact flow.
double final_error(const Device& device, const Case& flow, double tolerance = 1e-6) {
  Solver solver(device, flow.setup);
  const Ending ending = run(solver, flow, {.end = flow.duration, .tolerance = tolerance}).ending;
  CHECK(ending == (flow.duration ? Ending::finished : Ending::converged));
  return summarise(solver, flow).error.value();
}

/// Doubles the resolution at a fixed viscosity, so that the Mach number's error falls alike.
void check_second_order(const Device& device, double reynolds, double viscosity,
                        const std::function<Case(const Parameters&)>& make) {
  std::vector<double> errors;
  for (std::int64_t size = 8; size <= (full_size(device) ? 64 : 32); size *= 2) {
    errors.push_back(final_error(
        device,
        make({.reynolds = reynolds, .size = size, .speed = reynolds * viscosity / double(size)})));
  }
  for (std::size_t at = 1; at < errors.size(); ++at) {
    CHECK(std::log2(errors[at - 1] / errors[at]) == doctest::Approx(2).epsilon(0.05));
  }
  CHECK(errors.back() < 0.01);
}

TEST_CASE("the cavity's centre line matches Ghia, Ghia and Shin") {
  test::for_each_device([](const Device& device) {
    const bool full = full_size(device);
    std::size_t column = 0;
    for (const auto& [reynolds, small_size] : {std::pair{100, 24}, {400, 44}, {1000, 64}}) {
      const Case flow = cavity({.reynolds = double(reynolds),
                                .size = full ? 256 : small_size,
                                .speed = full ? 0.1 : 0.2});
      Solver solver(device, flow.setup);
      CHECK(run(solver, flow, {.tolerance = full ? 1e-4 : 3e-4}).ending == Ending::converged);
      const double distance = distance_from_ghia(profile(solver, flow, 1), ++column);
      if (full) MESSAGE("Re ", flow.reynolds(), ": within ", distance, " at step ", solver.time());
      CHECK(distance < (full ? 0.01 : 0.02));
    }
  });
}

TEST_CASE("Poiseuille flow converges at second order") {
  test::for_each_device([](const Device& device) {
    check_second_order(device, 2, 0.3, [](Parameters parameters) {
      parameters.length = 2;
      return channel(parameters, Drive::force);
    });
  });
}

TEST_CASE("Taylor-Green decay converges at second order") {
  test::for_each_device(
      [](const Device& device) { check_second_order(device, 10, 0.02, taylor_green); });
}

TEST_CASE("TRT puts a wall exactly half way") {
  test::for_each_device([](const Device& device) {
    Parameters parameters{.reynolds = 1, .size = 8, .speed = 0.05, .length = 2};
    CHECK(final_error(device, channel(parameters, Drive::force)) > 0.01);
    parameters.collision = Collision::trt;
    CHECK(final_error(device, channel(parameters, Drive::force)) < 1e-5);
  });
}

TEST_CASE("an inlet and a pressure outlet make Poiseuille flow from rest") {
  test::for_each_device([](const Device& device) {
    Case flow = channel({.reynolds = 10, .size = 16, .collision = Collision::trt}, Drive::inlet);
    flow.setup.initially = nullptr;
    flow.setup.sides[x_high] = Side::outlet(1.01);
    Solver solver(device, flow.setup);
    CHECK(run(solver, flow, {}).ending == Ending::converged);
    CHECK(summarise(solver, flow).error.value() < 0.005);

    const auto line = solver.probe(std::vector<Point>{{8, 8, 0}, {24, 8, 0}, {31, 8, 0}});
    const double gradient = (line[0].density - line[1].density) / 3 / 16;
    CHECK(gradient / (8 * flow.setup.viscosity * flow.speed / 256) ==
          doctest::Approx(1).epsilon(0.01));
    CHECK(line[2].density == doctest::Approx(1.01).epsilon(1e-4));
  });
}

TEST_CASE("a blocked channel, which only fills up, does not count as converged") {
  Case flow = channel({.reynolds = 5, .size = 6}, Drive::inlet);
  flow.setup.solid = [](const Point& cell) { return cell[0] == 8; };
  Solver solver(test::devices().front(), flow.setup);
  CHECK(run(solver, flow, {}).ending == Ending::stalled);
}

TEST_CASE("an obstacle in a steady periodic flow takes all of the body force") {
  test::for_each_device([](const Device& device) {
    Setup setup{.size = {12, 10, 1}, .viscosity = 0.2, .force = {2e-4, -1e-4, 0}};
    setup.solid = [](const Point& cell) { return cell[0] < 4 && cell[1] < 3; };
    Solver solver(device, setup);
    solver.step(1500);
    const Vector even = solver.obstacle_force();
    solver.step();
    const Vector odd = solver.obstacle_force();
    for (const int axis : {0, 1}) {
      CHECK((even.at(axis) + odd.at(axis)) / 2 / setup.force.at(axis) ==
            doctest::Approx(12 * 10 - 4 * 3).epsilon(1e-4));
    }
  });
}

TEST_CASE("the cylinder sheds vortices as in Schäfer and Turek's case 2D-2") {
  test::for_each_device([](const Device& device) {
    const bool full = full_size(device);
    const Case flow = cylinder(full ? Parameters{.size = 40}
                                    : Parameters{.size = 10, .speed = 0.08, .length = 100});
    Solver solver(device, flow.setup);
    std::vector<Load> history;
    const Observer observer{full ? 50U : 8U,
                            [&] { history.push_back(measure_load(solver, flow)); }};
    run(solver, flow, {.end = full ? flow.duration : 7000, .observers = {observer}});

    const Wake wake = judge_wake(history, flow);
    REQUIRE_MESSAGE(wake.shedding, wake.reason);
    const auto [strouhal, drag, lift] = *wake.shedding;
    if (full) MESSAGE("Strouhal ", strouhal, ", peak drag ", drag, ", peak lift ", lift);
    // Ten cells make a coarse staircase of a circle.
    CHECK(std::abs(strouhal - 0.3) < (full ? 0.005 : 0.015));
    CHECK(std::abs(drag / 3.23 - 1) < (full ? 0.03 : 0.1));
  });
}

TEST_CASE("the ringing that follows the start of a steady flow is not shedding") {
  Case flow = channel({.reynolds = 100, .size = 50, .length = 150}, Drive::inlet);
  flow.setup.solid = [](const Point& cell) {  // A wing at an angle.
    const auto along = double(cell[0] - 52);
    return std::hypot(along / 17, (double(cell[1] - 25) + 0.22 * along) / 3) < 1;
  };
  Solver solver(test::devices().front(), flow.setup);
  std::vector<Load> history;
  const auto watch = [&] {
    history.push_back(measure_load(solver, flow));
    CAPTURE(solver.time());
    CHECK(!find_shedding(history, flow));
  };
  run(solver, flow, {.end = 2400, .observers = {{12, watch}}});
  CHECK_CONTAINS(judge_wake(history, flow).reason, "sound");
}

}  // namespace
}  // namespace kiln::lbm
