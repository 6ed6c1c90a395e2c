#include "features.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <kiln/vectors.hpp>
#include <random>

#include "kiln/bench/compiler/embedded.hpp"

namespace kiln::bench::compiler {
namespace {

Kernel embedded_kernel(const Device& device, const std::string& file) {
  return device.build(Source::string(embedded_file(file), file)).kernel(0);
}

/// Milliseconds a launch. Keeps its arguments alive.
template <class... Arguments>
Sample launch_timer(const Run& run, const Device& device, const Kernel& kernel, const Range& range,
                    const Arguments&... arguments) {
  return [=, launches = run.quick ? 1 : 5] {
    const Seconds time = device.queue().time([&] {
      for (int i = 0; i < launches; ++i) device.queue().launch(kernel, range, arguments...);
    });
    return time.count() * 1e3 / launches;
  };
}

template <class T>
std::vector<T> fractions(std::size_t count) {
  std::vector<T> values(count);
  std::minstd_rand random(1);
  for (T& x : values) x = 0.0625F + static_cast<float>(random() >> 7) * 0x1.cp-25F;
  return values;
}

/// One channel of the input, clamped to its edges.
using Texels = std::function<float(int x, int y)>;

float separable(const Texels& in, int x, int y, const std::array<float, 5>& across,
                const std::array<float, 5>& down) {
  float sum = 0;
  for (int i = 0; i < 25; ++i)
    sum += across[i % 5] * down[i / 5] * in(x + i % 5 - 2, y + i / 5 - 2);
  return sum;
}

constexpr std::array two_taps{0.0F, 0.0F, 0.5F, 0.5F, 0.0F};
constexpr std::array three_taps{0.0F, 0.25F, 0.5F, 0.25F, 0.0F};
constexpr std::array five_taps{1 / 16.0F, 4 / 16.0F, 6 / 16.0F, 4 / 16.0F, 1 / 16.0F};

struct ImageKernel {
  const char* name;  ///< Its file's, after `image_`.
  int group_width;
  int group_height;
  float (*expected)(const Texels& in, int x, int y, int channel);
};

constexpr auto image_kernels = std::to_array<ImageKernel>({
    // Its four linear reads add up to a 3 x 3 blur.
    {"filter", 16, 16,
     [](const Texels& in, int x, int y, int) {
       return 2 * separable(in, x, y, three_taps, three_taps) -
              separable(in, x, y, five_taps, five_taps);
     }},
    {"cases", 16, 16,
     [](const Texels& in, int x, int y, int) {
       return separable(in, x / 2, y / 2, x % 2 == 0 ? three_taps : two_taps,
                        y % 2 == 0 ? three_taps : two_taps);
     }},
    {"rows", 1024, 1,
     [](const Texels& in, int x, int y, int channel) {
       float sum = 0;
       for (int i = -4; i <= 4; ++i) sum += in(x + i, y);
       return channel == 0 ? sum / 9 : in(x, y);
     }},
});

Sample image_kernel_on(const Run& run, const Device& device, const ImageKernel& kernel,
                       const std::vector<float>& input, int side) {
  const Image in =
      device.create_image(ImageShape::image2d, {}, {side, side}, ImageAccess::read_only);
  const Image out =
      device.create_image(ImageShape::image2d, {}, {side, side}, ImageAccess::write_only);
  in.write(input);
  out.fill({-9, -9, -9, -9});
  const std::string file = std::string("image_") + kernel.name + ".cl";
  const Range range =
      Range(side, side).group(std::min(kernel.group_width, side), kernel.group_height);
  Sample sample = launch_timer(run, device, embedded_kernel(device, file), range, in, out);
  sample();
  for (const int y : {0, side / 3, side - 1}) {
    const std::vector<float> row = out.read<float>({{0, y}, {side, 1}});
    for (int i = 0; i < 4 * side; ++i) {
      const Texels texels = [&](int column, int line) {
        const int texel = std::clamp(line, 0, side - 1) * side + std::clamp(column, 0, side - 1);
        return input[4 * texel + i % 4];
      };
      require(std::fabs(row[i] - kernel.expected(texels, i / 4, y, i % 4)) < 2e-3F,
              file + " on " + device.info().selector);
    }
  }
  return sample;
}

void compare_image_kernel(Run& run, const ImageKernel& kernel, const DeviceInfo& ours,
                          const DeviceInfo& driver) {
  const Result row{.name = std::string("image ") + kernel.name + " " + ours.selector,
                   .unit = "ms",
                   .baseline_name = "OpenCL on " + driver.name,
                   .better = Better::lower};
  if (!run.wants(row.name)) return;
  const std::array devices{open_device(ours.selector), open_device(driver.selector)};
  for (const Device& device : devices) {
    if (device.image_support().formats.empty()) {
      return Run::skip(row.name + ": " + device.info().selector + " has no images");
    }
  }
  const int side = run.quick || !ours.is_gpu() ? 64 : 4096;
  const std::vector<float> input = fractions<float>(std::size_t{4} * side * side);
  run.compare(row, image_kernel_on(run, devices[0], kernel, input, side),
              image_kernel_on(run, devices[1], kernel, input, side), run.quick ? 1 : 7);
}

Sample half_maps_on(const Run& run, const Device& device, const std::string& file,
                    const std::vector<half>& input, int steps) {
  const Buffer<half> out = device.zeros<half>(input.size());
  Sample sample =
      launch_timer(run, device, embedded_kernel(device, file), Range(input.size() / 8).group(256),
                   device.upload(input), out, steps);
  sample();
  const std::vector<half> found = out.read();
  for (std::size_t i = 0; i < input.size(); i += input.size() / 1024 + 1) {
    half x = input[i];
    for (int step = 0; step < steps; ++step) x = 3.75 * half(x - static_cast<double>(x) * x);
    require(found[i] == x, file + " on " + device.info().selector);
  }
  return sample;
}

}  // namespace

void compare_image_kernels(Run& run, const DeviceInfo& ours, const DeviceInfo& driver) {
  for (const ImageKernel& kernel : image_kernels) compare_image_kernel(run, kernel, ours, driver);
}

void compare_half_maps(Run& run, const DeviceInfo& ours, const DeviceInfo& cuda) {
  const Result row{.name = "half " + ours.selector,
                   .unit = "ms",
                   .baseline_name = "CUDA C++ on " + cuda.name,
                   .better = Better::lower};
  if (!run.wants(row.name)) return;
  const Device device = open_device(ours.selector);
  if (!device.fp16()) return Run::skip(row.name + ": the device has no half arithmetic");
  const std::vector<half> input = fractions<half>(run.quick ? 1 << 12 : 1 << 25);
  const int steps = run.quick ? 16 : 512;
  run.compare(row, half_maps_on(run, device, "half_maps.cl", input, steps),
              half_maps_on(run, open_device(cuda.selector), "half_maps.cu", input, steps),
              run.quick ? 1 : 7);
}

}  // namespace kiln::bench::compiler
