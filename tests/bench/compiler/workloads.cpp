#include "workloads.hpp"

#include "kiln/bench/compiler/embedded.hpp"

#include <algorithm>
#include <cmath>
#include <random>

namespace kiln::bench::compiler {

std::vector<Workload> workloads(const Sizes& size) {
  const int n = size.elements;
  const int side = size.matrix;
  const int cells = size.cube * size.cube * size.cube;
  return {
      {"stream", n, Range(n).group(256), n},
      {"stream4", n, Range(n / 4).group(256), n},
      {"stencil", size.cube, Range(size.cube, size.cube, size.cube).group(32, 4, 2), cells},
      {"reduction", 2 * n, Range(n / 64).group(256), n / 64 / 256},
      {"scan", n, Range(n / 4).group(256), n},
      {"histogram", 2 * n, Range(n / 64).group(256), n / 64},
      {"transpose", side, Range(side, side / 4).group(32, 8), side * side},
      {"gemm", side, Range(side / 8, side / 8).group(16, 16), side * side},
      {"nbody", size.bodies, Range(size.bodies).group(256), size.bodies * 4},
      {"transcendental", 64, Range(size.items).group(256), size.items},
      {"options", 24, Range(size.items).group(256), size.items},
      {"rotations", 16, Range(size.items).group(256), size.items * 16},
      {"projection", side, Range(side / 4, side / 8).group(32, 4), side * side},
      {"relaxation", 256, Range(size.items).group(256), size.items * 4},
      {"volatile_scan", 256, Range(n / 4).group(256), n / 4},
      {"likelihood", 32, Range(size.items).group(256), size.items},
      {"row_products", side, Range(side, side / 16).group(32, 8), side * side / 16},
      {"columns", size.cube, Range(size.cube, size.cube).group(32, 4), cells},
      {"halo", size.cube, Range(size.cube, size.cube).group(32, 4), cells},
      {"coordinates", size.cube, Range(cells).group(256), cells},
      {"wide_means", n / 128, Range(n / 128).group(256), n / 128},
      {"congruences", 512, Range(size.items).group(256), size.items},
      {"scrambles", 128, Range(size.items).group(256), size.items},
      {"residues", 64, Range(size.items).group(256), size.items},
      {"peaks", 2 * n, Range(n / 1024).group(std::min(n / 1024, 256)), n / 1024},
  };
}

std::vector<float> input_for(const Sizes& sizes) {
  std::vector<float> input(sizes.inputs());
  std::minstd_rand random(1);
  for (float& x : input) x = static_cast<float>(random() >> 7) * 0x1p-24F;
  return input;
}

Contestant::Contestant(const DeviceInfo& info, const std::vector<float>& input, Checks checks)
    : device_(open_device(info.selector)),
      checks_(checks),
      in_(device_.upload(input)),
      out_(device_.allocate<float>(input.size() / 2)) {}

std::vector<float> Contestant::result(const Workload& work) const {
  const Buffer<float> out = out_.view(0, work.outputs);
  out.fill(NAN);
  launch(kernel_of(work), work);
  // The end depends on every index calculation, and is quicker to fetch than the whole.
  return out.view(out.size() - std::min<std::size_t>(out.size(), 1 << 20)).read();
}

Sample Contestant::sampler(const Workload& work, int launches) const {
  return [this, &work, launches, kernel = kernel_of(work)] {
    const Seconds time = device_.queue().time([&] {
      for (int i = 0; i < launches; ++i) launch(kernel, work);
    });
    return time.count() * 1e3 / launches;
  };
}

double Contestant::host_time(const Workload& work) const {
  const auto once = [&, kernel = kernel_of(work)] {
    launch(kernel, work);
    device_.finish();
  };
  once();
  return seconds(once) * 1e3;
}

double Contestant::cold_saxpy() const {
  static int serial = 0;
  const Source source = Source::string(R"(
    kernel void saxpy(float a, global const float* x, global float* y, int n) {
      const int i = get_global_id(0);
      if (i < n + SERIAL) y[i] = a * x[i] + y[i];
    })")
                            .define("SERIAL", ++serial);
  out_.view(0, 256).fill(0);
  const double time = seconds([&] {
    const Program program = device_.build(source);
    require(program.origin() == Origin::compiled, "a cold build must compile");
    device_.queue().launch(program.kernel(0), 256, 1.0F, in_, out_, 256);
    device_.finish();
  });
  require(out_.read(0, 256) == in_.read(0, 256), "saxpy on " + info().selector);
  return time * 1e3;
}

Kernel Contestant::kernel_of(const Workload& work) const {
  const std::string file = work.name + ".cl";
  const Program program = device_.build(Source::string(embedded_file(file), file).check(checks_));
  require(program.checks() == checks_, "the checks of " + file + "; is KILN_CHECK set?");
  return program.kernel(work.name);
}

void Contestant::launch(const Kernel& kernel, const Workload& work) const {
  device_.queue().launch(kernel, work.range, in_, out_, work.n);
}

bool agree(const std::vector<float>& found, const std::vector<float>& expected) {
  const float scale =
      std::fabs(std::ranges::max(expected, {}, [](float x) { return std::fabs(x); }));
  return scale > 0 && std::ranges::equal(found, expected, [&](float a, float b) {
           return std::fabs(a - b) <= 2e-4F * scale;
         });
}

}  // namespace kiln::bench::compiler
