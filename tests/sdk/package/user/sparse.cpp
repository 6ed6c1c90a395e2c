#include <kiln/sparse.hpp>

double compute() {
  namespace sparse = kiln::sparse;
  sparse::Coordinates entries({1, 2});
  entries.add({0, 1}, 2.0);
  const kiln::Device device = kiln::open_device();
  const sparse::DeviceTensor a(device, sparse::Tensor(entries, sparse::Format::parse("csr")));
  const kiln::Buffer<double> y = device.allocate<double>(1);
  a.multiply(device.queue(), device.upload(std::vector{1.0, 3.0}), y);
  return y.read()[0];
}
