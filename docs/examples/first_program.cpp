#include <iostream>
#include <kiln/kiln.hpp>

int main() try {
  kiln::Device device = kiln::open_device();
  kiln::Program program = device.build(kiln::Source::file("saxpy.cl").define("T", "float"));
  kiln::Kernel saxpy = program.kernel("saxpy");

  kiln::Buffer<float> x = device.upload(std::vector<float>{0, 1, 2, 3});
  kiln::Buffer<float> y = device.upload(std::vector<float>{1, 1, 1, 1});
  device.queue().launch(saxpy, kiln::at_least(x.size()), 2.0f, x, y, x.size());
  std::cout << "y[3] = " << y.read()[3] << " on " << device.name() << '\n';
} catch (const kiln::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
