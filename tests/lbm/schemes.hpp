#pragma once

#include <functional>
#include <future>
#include <kiln/lbm/solver.hpp>

#include "reference.hpp"
#include "test_support.hpp"

namespace kiln::lbm {

/// A build of the kernels.
struct Scheme {
  Lattice lattice;
  Precision precision;
  bool wide_indices = false;

  /// How far a few steps may stray from exact arithmetic.
  [[nodiscard]] double tolerance() const {
    return std::array{3e-4, 2e-7, 1e-14}.at(std::size_t(precision));
  }
};

/// Whether to run the long forms of tests, which take a CPU many minutes.
inline bool full_size(const Device& device) { return device.info().is_gpu() || test::thorough(); }

inline const std::vector<std::string> operator_names{
    "collide", "boundary", "equilibrate", "measure", "drag", "pack", "unpack"};

/// Compiles on all cores. A failure is left for the test that needs the program.
inline void build_ahead(const Device& device, const std::vector<Scheme>& schemes) {
  const auto build = [&](const Scheme& scheme) {
    const Solver solver(device, {scheme.lattice, scheme.precision},
                        {.wide_indices = scheme.wide_indices});
    for (const std::string& name : operator_names) (void)solver.program(name);
  };
  std::vector<std::future<void>> builds;
  builds.reserve(schemes.size());
  for (const Scheme& scheme : schemes)
    builds.push_back(std::async(std::launch::async, build, scheme));
}

/// Calls `body` for every device with each lattice and each precision, and in a thorough run with
/// every pairing. A CPU is slow to compile, so a test may ask for only the first few there.
inline void for_each_scheme(const std::function<void(const Device&, const Scheme&)>& body,
                            std::size_t few = 3) {
  test::for_each_device([&](const Device& device) {
    std::vector<Scheme> schemes{
        {Lattice::d2q9, Precision::f32},        {Lattice::d3q19, Precision::f16},
        {Lattice::d3q27, Precision::f64, true}, {Lattice::d3q19, Precision::f32},
        {Lattice::d2q9, Precision::f16, true},  {Lattice::d2q9, Precision::f64},
        {Lattice::d3q19, Precision::f64},       {Lattice::d3q27, Precision::f16},
        {Lattice::d3q27, Precision::f32}};
    if (!test::thorough()) schemes.resize(device.info().is_gpu() ? 4 : few);
    if (full_size(device)) build_ahead(device, schemes);
    for (const Scheme& scheme : schemes) {
      INFO(name(scheme.lattice), " in ", name(scheme.precision));
      if (scheme.precision == Precision::f64 && !device.info().fp64) {
        test::skip(device.name() + " has no doubles");
      } else {
        body(device, scheme);
      }
    }
  });
}

}  // namespace kiln::lbm
