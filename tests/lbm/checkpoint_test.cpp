#include <kiln/lbm/cases.hpp>
#include <kiln/lbm/checkpoint.hpp>

#include "schemes.hpp"

namespace kiln::lbm {
namespace {

/// What `kiln-lbm cavity --re 10 --size 8` runs, which wrote the fixture after 21 steps.
Setup fixture_setup() { return cavity({.reynolds = 10, .size = 8}).setup; }

TEST_CASE("a checkpoint resumes bit for bit after a tick and after a tock") {
  const auto check = [](const Device& device, const Scheme& scheme) {
    const test::TempFolder folder;
    const Options options{.wide_indices = scheme.wide_indices};
    for (const unsigned steps : {5, 6}) {
      const Setup setup = random_setup(steps, scheme.lattice, scheme.precision, 3);
      Solver original(device, setup, options);
      original.step(steps);
      save_checkpoint(original, folder / "middle");
      Solver resumed(device, setup, options);
      load_checkpoint(resumed, folder / "middle");
      CHECK(resumed.time() == steps);

      original.step(7);
      resumed.step(7);
      save_checkpoint(original, folder / "original");
      save_checkpoint(resumed, folder / "resumed");
      CHECK(largest_difference(original.field(), resumed.field()) == 0);
      CHECK((test::read_file(folder / "original") == test::read_file(folder / "resumed")));
    }
  };
  for_each_scheme(check, 2);
}

TEST_CASE("a checkpoint of format 1 opens") {
  test::for_each_device([](const Device& device) {
    Solver solver(device, fixture_setup());
    load_checkpoint(solver, test::data_path("lbm/cavity-v1.checkpoint"));
    Reference reference(fixture_setup());
    for (int step = 0; step < 21; ++step) reference.step();
    CHECK(solver.time() == 21);
    CHECK(largest_difference(solver.field(), reference.field()) < 1e-6);
  });
}

TEST_CASE("a bad checkpoint is refused and changes nothing") {
  const test::TempFolder folder;
  const std::string good = test::read_file(test::data_path("lbm/cavity-v1.checkpoint"));
  Solver solver(test::devices().front(), fixture_setup());
  solver.step(3);
  const std::vector<Moments> before = solver.field();
  const auto error_for = [&](const std::string& bytes) {
    test::write_file(folder / "file", bytes);
    return test::error_of([&] { load_checkpoint(solver, folder / "file"); });
  };

  for (std::size_t at = 0; at < good.size(); at += 13) {
    std::string flipped = good;
    flipped[at] ^= 4;
    CHECK(error_for(flipped).code() == ErrorCode::bad_format);
    CHECK(error_for(good.substr(0, at)).code() == ErrorCode::bad_format);
  }
  CHECK_CONTAINS(error_for(good + "\n").what(), "damaged");
  CHECK_CONTAINS(error_for("y,u\n").what(), "no kiln-lbm checkpoint");
  CHECK_CONTAINS(error_for("kiln-lbm checkpoint 2\n").what(), "format 2");
  CHECK_CONTAINS(test::error_of([&] { load_checkpoint(solver, folder / "absent"); }).what(),
                 "absent");
  CHECK(solver.time() == 3);
  CHECK(largest_difference(solver.field(), before) == 0);
}

TEST_CASE("a checkpoint of another setup is refused with the differences") {
  const auto complaint = [](const std::function<void(Setup&)>& change) {
    Setup setup = fixture_setup();
    change(setup);
    Solver solver(test::devices().front(), setup);
    const auto file = test::data_path("lbm/cavity-v1.checkpoint");
    return std::string(test::error_of([&] { load_checkpoint(solver, file); }).what());
  };
  CHECK_CONTAINS(complaint([](Setup& setup) { setup.size[0] = 9; }), "size 8 x 8, not size 9 x 8");
  CHECK_CONTAINS(complaint([](Setup& setup) { setup.viscosity = 0.2; }), "viscosity 0.08, not");
  CHECK_CONTAINS(complaint([](Setup& setup) { setup.sides[y_high] = Side::wall(); }), "sides");
  const CellTest corner = [](const Point& cell) { return cell == Point{}; };
  CHECK_CONTAINS(complaint([&](Setup& setup) { setup.solid = corner; }), "obstacles");
}

}  // namespace
}  // namespace kiln::lbm
