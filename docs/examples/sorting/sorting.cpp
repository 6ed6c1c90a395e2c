#include <iostream>
#include <kiln/algorithms.hpp>
#include <kiln/kiln.hpp>

int main() {
  const kiln::Device device = kiln::open_device();
  const kiln::Buffer<float> keys = device.upload(std::vector<float>{3, -1, 2});
  kiln::sort(device.queue(), keys);
  for (const float key : keys.read()) std::cout << key << ' ';
  std::cout << '\n';
}
