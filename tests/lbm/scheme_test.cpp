#include <cmath>
#include <kiln/lbm/analysis.hpp>

#include "schemes.hpp"

namespace kiln::lbm {
namespace {

TEST_CASE("whole-grid and cell-list kernels agree with two arrays after odd and even steps") {
  for_each_scheme([](const Device& device, const Scheme& scheme) {
    for (unsigned seed = 0; seed < (test::thorough() ? 200 : 12); ++seed) {
      CAPTURE(seed);
      const Setup setup = random_setup(seed, scheme.lattice, scheme.precision);
      Reference reference(setup);
      Solver grid(device, setup, {.wide_indices = scheme.wide_indices});
      Solver lists(device, setup, {.cell_lists = true, .wide_indices = scheme.wide_indices});
      for (const int steps : {0, 1, 1, 3, 4, 1}) {
        for (int step = 0; step < steps; ++step) reference.step();
        grid.step(steps);
        lists.step(steps);
        CAPTURE(grid.time());
        CHECK(largest_difference(grid.field(), reference.field()) < scheme.tolerance());
        CHECK(largest_difference(lists.field(), reference.field()) < scheme.tolerance());
        CHECK(largest_difference(lists.field(), grid.field()) < scheme.tolerance());
        CHECK(largest_difference({{1, grid.obstacle_force()}}, {{1, reference.obstacle_force()}}) <
              100 * scheme.tolerance());
      }
    }
  });
}

TEST_CASE("cells in pairs give the same populations as single ones, bit for bit") {
  const auto populations = [](const Solver& solver) {
    std::vector<std::byte> all;
    solver.export_populations([&](auto part) { all.insert(all.end(), part.begin(), part.end()); });
    return all;
  };
  for_each_scheme([&](const Device& device, const Scheme& scheme) {
    if (scheme.precision != Precision::f16) return;
    for (unsigned seed = 0; seed < (test::thorough() ? 200 : 40); ++seed) {
      CAPTURE(seed);
      Setup setup = random_setup(seed, scheme.lattice, scheme.precision);
      // Most cells must be clear of obstacles to be paired.
      if (seed % 4 > 1) setup.solid = [](const Point& cell) { return cell == Point{0, 1, 0}; };
      Solver singles(device, setup, {.wide_indices = scheme.wide_indices, .pairs = false});
      Solver pairs(device, setup, {.wide_indices = scheme.wide_indices, .pairs = true});
      for (const int steps : {1, 1, 5}) {
        singles.step(steps);
        pairs.step(steps);
        CHECK((populations(pairs) == populations(singles)));
      }
    }
  });
}

TEST_CASE("every operator has its four kernels") {
  test::for_each_device([](const Device& device) {
    const Solver solver(device, {});
    for (const std::string& name : operator_names) {
      for (const char* form : {"_tick", "_tock", "_cells_tick", "_cells_tock"}) {
        CHECK(solver.program(name).kernel(name + form).name() == name + form);
      }
    }
  });
}

TEST_CASE("a probe gives the field's values in the order asked for") {
  test::for_each_device([](const Device& device) {
    const Setup setup = random_setup(1, Lattice::d2q9, Precision::f32, 4);
    Solver solver(device, setup);
    const std::vector<Point> cells{{3, 2, 0}, {0, 0, 0}, {3, 2, 0}, {1, 3, 0}};
    for (int step = 0; step < 2; ++step) {
      solver.step();
      const std::vector<Moments> field = solver.field();
      std::vector<Moments> expected(cells.size());
      for (std::size_t at = 0; at < cells.size(); ++at) {
        expected[at] = field[index_of(cells[at], setup.size)];
      }
      CHECK(largest_difference(solver.probe(cells), expected) < 1e-7);
    }
    const std::vector<Point> outside{{-1, 0, 0}};
    CHECK_CONTAINS(test::error_of([&] { (void)solver.probe(outside); }).what(), "(-1, 0, 0)");
  });
}

TEST_CASE("a closed box keeps its mass to rounding") {
  for_each_scheme([](const Device& device, const Scheme& scheme) {
    Case flow = cavity(
        {.reynolds = 20, .size = 11, .lattice = scheme.lattice, .precision = scheme.precision});
    flow.setup.solid = [](const Point& cell) { return cell[0] == 4 && cell[1] > 6; };
    Solver solver(device, flow.setup, {.wide_indices = scheme.wide_indices});
    for (const int steps : {150, 1}) {
      solver.step(steps);
      const Summary summary = summarise(solver, flow);
      CHECK(summary.peak_speed > 0.01);
      CHECK(std::abs(summary.mean_density - 1) < scheme.tolerance() / 10);
    }
  });
}

TEST_CASE("a grid of more than 2^32 populations repeats the flow of a small one") {
  test::for_each_device([](const Device& device) {
    if (!device.info().is_gpu() || device.info().memory < 12'000'000'000) {
      return test::skip("2^32 populations need a GPU with 12 GB");
    }
    // Two walls slide in a pattern, so the flow repeats along x and z as the pattern does.
    Setup small{.lattice = Lattice::d3q19, .precision = Precision::f16, .size = {7, 3000, 5}};
    small.sides[y_low] = small.sides[y_high] = Side::inlet([](const Vector& at) {
      return Vector{0.08 + 0.005 * std::fmod(at[0], 7), 0, 0.01 * std::fmod(at[2], 5)};
    });
    Setup large = small;
    large.size = {7 * 40, 3000, 5 * 55};
    REQUIRE(cell_count(large.size) * 19 > std::int64_t{1} << 32);

    Solver small_solver(device, small);
    Solver large_solver(device, large);
    for (const int steps : {41, 1}) {
      small_solver.step(steps);
      large_solver.step(steps);
      const std::vector<Moments> expected = small_solver.field();
      CHECK(expected.back().velocity[0] > 0.05);
      for (const Point& tile : {Point{0, 0, 0}, Point{17, 0, 30}, Point{39, 0, 54}}) {
        std::vector<Point> cells;
        for (std::int64_t index = 0; index < cell_count(small.size); ++index) {
          const auto [x, y, z] = point_at(index, small.size);
          cells.push_back({x + 7 * tile[0], y, z + 5 * tile[2]});
        }
        CHECK(largest_difference(large_solver.probe(cells), expected) < 1e-7);
      }
    }
  });
}

TEST_CASE("a setup that makes no sense is refused") {
  const auto complaint = [](const Setup& setup) {
    return std::string(test::error_of([&] { validate(setup); }).what());
  };
  CHECK_CONTAINS(complaint({.size = {4, 0, 1}}), "4 x 0 x 1");
  CHECK_CONTAINS(complaint({.size = {4, 4, 4}}), "d3q19");
  CHECK_CONTAINS(complaint({.viscosity = NAN}), "viscosity");
  CHECK_CONTAINS(complaint({.magic = 0}), "magic");
  CHECK_CONTAINS(complaint({.force = {0, 0, 1}}), "along z");
  CHECK_CONTAINS(complaint({.sides = {Side::wall()}}), "one x side is periodic");
  CHECK_CONTAINS(complaint({.sides = {Side::wall(), Side::outlet(-1)}}), "density");
  CHECK_CONTAINS(complaint({.regions = {{"porous"}}}), "porous");
}

TEST_CASE("a grid that does not fit says how much memory it needs") {
  test::for_each_device([](const Device& device) {
    const auto error_for = [&](std::int64_t side) {
      const Setup setup{.lattice = Lattice::d3q19, .size = {side, side, side}};
      return test::error_of([&] { const Solver solver(device, setup); });
    };
    CHECK(error_for(4096).code() == ErrorCode::out_of_memory);
    CHECK_CONTAINS(error_for(4096).what(), "needs 4.8 TiB");
    CHECK_CONTAINS(error_for(1'000'000'000).what(), "needs 7.7e+28 bytes");
  });
}

}  // namespace
}  // namespace kiln::lbm
