// Computes y = a * x + y on the best device, or on the one that the argument or KILN_DEVICE names.
#include <chrono>
#include <iostream>
#include <kiln/kiln.hpp>
#include <numeric>
#include <saxpy/embedded.hpp>

int main(int argc, char** argv) try {
  const std::size_t n = 1'000'000;
  std::vector<float> xs(n);
  std::vector<float> ys(n, 1.0f);
  std::iota(xs.begin(), xs.end(), 0.0f);
  kiln::Source source = kiln::Source::string(saxpy::embedded_file("saxpy.cl"), "saxpy.cl");

  kiln::Device device = kiln::open_device(argc > 1 ? argv[1] : "");
  const auto start = std::chrono::steady_clock::now();
  kiln::Program program = device.build(source.define("T", "float"));
  const kiln::Seconds build_time = std::chrono::steady_clock::now() - start;

  kiln::Buffer<float> x = device.upload(xs);
  kiln::Buffer<float> y = device.upload(ys);
  device.queue().launch(program.kernel("saxpy"), kiln::at_least(n), 2.0f, x, y, n);
  const std::vector<float> result = y.read();

  for (std::size_t i = 0; i < n; ++i) {
    if (result[i] != 2 * xs[i] + ys[i]) throw std::runtime_error("wrong at " + std::to_string(i));
  }
  std::cout << device.info().selector << " (" << device.name() << "): correct; built in "
            << build_time.count() * 1e3 << " ms, origin: " << to_string(program.origin()) << '\n';
} catch (const std::exception& error) {
  std::cerr << "saxpy: " << error.what() << '\n';
  return 1;
}
