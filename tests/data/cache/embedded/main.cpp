#include <iostream>
#include <kiln/kiln.hpp>

#include "app/kernels/bundle.hpp"

int main() {
  const kiln::Device device = kiln::open_device();
  const kiln::Program program = app::kernels::bundle().build(device, "fill", {{"T", "int"}});
  const auto out = device.allocate<int>(1);
  device.queue().launch(program.kernel("fill"), 1, out);
  std::cout << to_string(program.origin()) << ' ' << out.read()[0] << '\n';
}
