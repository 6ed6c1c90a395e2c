// D3Q19 updates a second, beside the rate that a device copy in the same run allows. An update
// moves 19 populations in and out and reads a flag byte: 153 bytes, or 77 with 16-bit storage.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <kiln/lbm/analysis.hpp>
#include <numbers>

#include "bench.hpp"

namespace kiln::bench::lattice_boltzmann {
namespace {

using lbm::Precision;

/// FluidX3D's published bytes of device memory for a cell in FP32.
constexpr double fluidx3d_bytes = 93;

constexpr std::string_view copy_source = R"(
kernel void copy(global const float4* restrict from, global float4* restrict to) {
  to[get_global_id(0)] = from[get_global_id(0)];
})";

/// A periodic box in which a shear wave decays. Every cell holds other numbers than its neighbours,
/// and the exact flow is known.
lbm::Case shear_wave(std::int64_t size, Precision precision) {
  constexpr double viscosity = 0.05;
  constexpr double speed = 0.05;
  // A longer wave would decay too slowly for 16 bits to follow.
  const std::int64_t period = std::min<std::int64_t>(size, 64);
  const double k = 2 * std::numbers::pi / double(period);
  // The wave runs along the diagonal, so one period of it serves the whole box.
  std::vector<double> wave(period);
  for (std::int64_t at = 0; at < period; ++at) wave[at] = speed * std::sin(k * double(at));
  const auto initial = [wave](const lbm::Vector& at) {
    const double u = wave[std::uint32_t(at[0] + at[1] + at[2]) % std::uint32_t(wave.size())];
    return lbm::Vector{u, -0.5 * u, -0.5 * u};
  };
  return {
      .setup = {.lattice = lbm::Lattice::d3q19,
                .precision = precision,
                .size = {size, size, size},
                .viscosity = viscosity,
                .initially = [=](const lbm::Vector& at) { return lbm::Moments{1, initial(at)}; }},
      .length = double(size),
      .speed = speed,
      .exact = [=](const lbm::Vector& at, double time) {
        const double decay = std::exp(-3 * viscosity * k * k * time);
        const auto [u, v, w] = initial(at);
        return lbm::Vector{decay * u, decay * v, decay * w};
      }};
}

/// Compares the wave on a line through the box with the exact one.
void check_wave(const lbm::Solver& solver, const lbm::Case& flow) {
  const std::int64_t size = flow.setup.size[0];
  std::vector<lbm::Point> cells(size);
  for (std::int64_t at = 0; at < size; ++at) cells[at] = {at, size - 1 - at, at};
  const std::vector<lbm::Moments> found = solver.probe(cells);
  double error = 0;
  double decay = 0;
  for (std::int64_t at = 0; at < size; ++at) {
    const double exact = flow.exact(lbm::centre(cells[at]), double(solver.time()))[0];
    error += std::abs(found[at].velocity[0] - exact);
    decay += std::abs(flow.exact(lbm::centre(cells[at]), 0)[0] - exact);
  }
  // Against the decay, since a solver that did nothing would be close to the wave itself.
  require(error < 0.1 * decay,
          fmt::format("the shear wave is off by {:.2g} of its decay", error / decay));
}

/// Under the middle of the lid, the fluid starts as in Stokes's first problem.
void check_cavity(const lbm::Solver& solver, const lbm::Case& flow) {
  const std::vector<lbm::ProfilePoint> line = lbm::profile(solver, flow, 1);
  const double under_lid = line.at(line.size() - 2).value;
  const double stokes = std::erfc(0.25 / std::sqrt(flow.setup.viscosity * double(solver.time())));
  require(std::abs(under_lid - stokes) < 0.1, "the fluid does not follow the cavity's lid");
}

class DeviceBench {
 public:
  DeviceBench(Run& run, const Device& device) : run_(run), device_(device) {}

  void measure(std::int64_t size, Precision precision) {
    const std::string label =
        fmt::format("{} {}^3 {}", name(precision), size, device_.info().selector);
    const bool wants_cavity = precision == Precision::f32 && run_.wants("cavity " + label);
    if (!run_.wants("periodic " + label) && !wants_cavity) return;
    const double cells = std::pow(double(size), 3);
    const auto width = double(lbm::population_bytes(precision));
    if (2.5 * cells * (19 * width + 1) > double(device_.info().memory)) {
      return Run::skip(label + " needs more memory");
    }

    const lbm::Case wave = shear_wave(size, precision);
    lbm::Solver periodic(device_, wave.setup);
    run_.compare({"periodic " + label, "MLUP/s", 0, 0, "device copy", Better::higher},
                 stepping(periodic), copying(cells * 64, 2 * 19 * width + 1), rounds);
    check_wave(periodic, wave);
    if (wants_cavity) measure_cavity(size, label, periodic);
  }

  /// The two ways to store 16-bit cells, whichever is the default.
  void compare_pairs(const std::string& name, const lbm::Case& flow,
                     void (*check)(const lbm::Solver&, const lbm::Case&)) {
    const std::string label =
        fmt::format("pairs, {} half {}^3 {}", name, flow.setup.size[0], device_.info().selector);
    if (!run_.wants(label)) return;
    if (100 * std::uint64_t(lbm::cell_count(flow.setup.size)) > device_.info().memory) {
      return Run::skip(label + " needs more memory");
    }
    lbm::Solver pairs(device_, flow.setup, {.pairs = true});
    lbm::Solver singles(device_, flow.setup, {.pairs = false});
    run_.compare({label, "MLUP/s", 0, 0, "single cells", Better::higher}, stepping(pairs),
                 stepping(singles), rounds);
    check(pairs, flow);
    check(singles, flow);
  }

 private:
  static constexpr int rounds = 7;

  void measure_cavity(std::int64_t size, const std::string& label, lbm::Solver& periodic) {
    const lbm::Case cavity = lbm::cavity({.size = size, .lattice = lbm::Lattice::d3q19});
    const std::uint64_t used_before = device_.pool_stats().used_bytes;
    lbm::Solver solver(device_, cavity.setup);
    run_.compare({"cavity " + label, "MLUP/s", 0, 0, "periodic", Better::higher}, stepping(solver),
                 stepping(periodic), rounds);
    const auto bytes = double(device_.pool_stats().used_bytes - used_before);
    run_.add({"cavity memory " + label, "B/cell", bytes / std::pow(double(size), 3), fluidx3d_bytes,
              "FluidX3D, published", Better::lower});
    check_cavity(solver, cavity);
  }

  [[nodiscard]] Sample stepping(lbm::Solver& solver) const {
    const auto cells = double(lbm::cell_count(solver.setup().size));
    const std::uint64_t steps = cells > 1e8 ? 6 : 20;
    return [=, queue = device_.queue(), &solver] {
      return cells * double(steps) / queue.time([&] { solver.step(steps); }).count() / 1e6;
    };
  }

  /// The updates a second that would move as many bytes as a copy does: the driver's or a
  /// kernel's, whichever is faster.
  [[nodiscard]] Sample copying(double wanted_bytes, double bytes_per_update) const {
    constexpr int copies = 10;
    const auto count = std::size_t(std::min(wanted_bytes, double(1 << 30))) / sizeof(float);
    const Buffer<float> from = device_.allocate<float>(count);
    const Buffer<float> to = device_.allocate<float>(count);
    from.fill(std::numbers::pi_v<float>);
    const Kernel kernel = device_.build(Source::string(copy_source)).kernel(0);
    return [=, queue = device_.queue()] {
      const Seconds by_driver = queue.time([&] {
        for (int copy = 0; copy < copies; ++copy) queue.copy(from, to);
      });
      const Seconds by_kernel = queue.time([&] {
        for (int copy = 0; copy < copies; ++copy) queue.launch(kernel, count / 4, from, to);
      });
      const double seconds = std::min(by_driver, by_kernel).count() / copies;
      return 2 * double(from.size_bytes()) / seconds / bytes_per_update / 1e6;
    };
  }

  Run& run_;
  Device device_;
};

void run_all(Run& run) {
  for (const DeviceInfo& info : run.devices) {
    DeviceBench bench(run, open_device(info.selector));
    std::vector<std::int64_t> sizes{run.quick ? 24 : info.is_gpu() ? 256 : 64};
    if (!run.quick && info.is_gpu()) sizes.push_back(512);
    for (const std::int64_t size : sizes) {
      bench.measure(size, Precision::f32);
      if (run.quick) continue;
      bench.measure(size, Precision::f16);
      if (size != sizes.front()) continue;
      bench.compare_pairs("periodic", shear_wave(size, Precision::f16), check_wave);
      bench.compare_pairs(
          "cavity",
          lbm::cavity({.size = size, .lattice = lbm::Lattice::d3q19, .precision = Precision::f16}),
          check_cavity);
    }
  }
}

const Registration registration("lbm", run_all);

}  // namespace
}  // namespace kiln::bench::lattice_boltzmann
