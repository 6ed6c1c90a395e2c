#include <kiln/blas.hpp>

double compute() {
  const kiln::Device device = kiln::open_device();
  const kiln::Buffer<float> x = device.upload(std::vector<float>{1, -2, 3});
  return kiln::blas::Library<float>(device).asum(device.queue(), x);
}
