#include <kiln/algorithms.hpp>

double compute() {
  const kiln::Device device = kiln::open_device();
  return kiln::reduce(device.queue(), device.upload(std::vector<float>{1, 2, 3}));
}
