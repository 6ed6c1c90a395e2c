// What OpenCL drivers each do in a way of their own, and must not show on any backend.
#include <numeric>

#include "test_support.hpp"

namespace kiln::test {
namespace {

Kernel constant_reader(const Device& device) {
  return device
      .build(Source::string(R"(
        kernel void k(constant int* a, constant int* b, int last, global int* out) {
          *out = a[last] + b[1];
        })"))
      .kernel(0);
}

Buffer<int> counting(const Device& device, std::size_t count) {
  std::vector<int> values(count);
  std::iota(values.begin(), values.end(), 0);
  return device.upload(values);
}

}  // namespace

TEST_CASE("a constant argument may be the start of a buffer of any size") {
  for_each_device([](const Device& device) {
    const auto large = counting(device, 1 << 22);
    const auto out = device.zeros<int>(1);
    device.queue().launch(constant_reader(device), 1, large.view(0, 1000), large.view(0, 2), 999,
                          out);
    CHECK(out.read() == std::vector{1000});
  });
}

TEST_CASE("a constant argument beyond the device's limit is read rightly, or refused") {
  for_each_device([](const Device& device) {
    constexpr int count = 1 << 22;
    const auto out = device.zeros<int>(1);
    try {
      device.queue().launch(constant_reader(device), 1, counting(device, count),
                            counting(device, 2), count - 1, out);
      CHECK(out.read() == std::vector{count});
    } catch (const Error& error) {
      CHECK_CONTAINS(error.what(), "constant arguments");
    }
  });
}

TEST_CASE("a source that asks after sub-groups may still use what only OpenCL C 1.2 allows") {
  for_each_device([](const Device& device) {
    if (device.info().backend != "opencl") return skip("only OpenCL drivers change the version");
    const auto out = device.zeros<int>(1);
    const Program program = device.build(Source::string(R"(
      #ifdef cl_khr_subgroups
      #endif
      #if __OPENCL_C_VERSION__ != 120
      #error This is OpenCL C 1.2.
      #endif
      kernel void k(global int* out) { *out = 7; })"));
    device.queue().launch(program.kernel(0), 1, out);
    CHECK(out.read() == std::vector{7});
  });
}

TEST_CASE("images and samplers behind typedefs are known for what they are") {
  for_each_device([](const Device& device) {
    if (device.image_support().formats.empty()) return skip("the device has no images");
    const Kernel kernel = device
                              .build(Source::string(R"(
      typedef write_only image2d_t Target;
      typedef sampler_t Way;
      kernel void k(image3d_t from, Way way, Target to, global float4* out) {
        *out = read_imagef(from, way, (float4)0);
      })"))
                              .kernel(0);
    CHECK(kernel.parameters().at(0).type_name == "read_only image3d_t");
    CHECK(kernel.parameters().at(1).kind == ParameterKind::sampler);
    CHECK(kernel.parameters().at(2).type_name == "write_only image2d_t");
  });
}

TEST_CASE("an image or a sampler behind a typedef is read rightly, or its launch is refused") {
  for_each_device([](const Device& device) {
    if (device.image_support().formats.empty()) return skip("the device has no images");
    const Image image =
        device.create_image(ImageShape::image2d, {ChannelOrder::rgba, ChannelType::f32}, {1, 1});
    image.write(std::vector<float>{7, 0, 0, 0});
    const Program program = device.build(Source::string(R"(
      typedef read_only image2d_t Picture;
      typedef sampler_t Way;
      #define READ(name, Image, Sampler) kernel void name(Image from, Sampler way, global float* out) \
        { *out = read_imagef(from, way, (int2)0).x; }
      READ(image, Picture, sampler_t) READ(sampler, image2d_t, Way) READ(plain, image2d_t, sampler_t))"));
    for (const std::string name : {"image", "sampler", "plain"}) {
      INFO(name);
      const auto out = device.zeros<float>(1);
      try {
        device.queue().launch(program.kernel(name), 1, image, Sampler(), out);
        CHECK(out.read()[0] == 7);
      } catch (const Error& error) {
        CHECK(name != "plain");
        CHECK_CONTAINS(error.what(), "typedef");
      }
    }
  });
}

TEST_CASE("a source for OpenCL C 2.0 builds where the driver has only 3.0") {
  for_each_device([](const Device& device) {
    const auto out = device.zeros<int>(1);
    const Program program = device.build(Source::string(R"(
      typedef int Count;
      kernel void k(global Count* out) { *out = ctz(8) + get_global_linear_id(); })")
                                             .option("-cl-std=CL2.0"));
    CHECK(program.kernel(0).parameters().at(0).type == type_of<int>);
    device.queue().launch(program.kernel(0), 1, out);
    CHECK(out.read() == std::vector{3});
  });
}

TEST_CASE(
    "a program-scope variable is each build's own, or the error says that the device lacks it") {
  for_each_device([](const Device& device) {
    // A fault that docs/drivers.md lists.
    const bool loses_values = device.info().driver.starts_with("Portable Computing Language 3.1");
    const std::string second = "-cl-std=CL2.0";
    for (const std::string& standard : {second, std::string("-cl-std=CL3.0")}) {
      INFO(standard);
      const Source source = Source::string(R"(
        kernel void k(global int* out) {
          static global int launches = 0;
          *out = ++launches;
        })")
                                .option(standard);
      const auto out = device.zeros<int>(1);
      try {
        const std::array programs{device.build(source), device.build(source)};
        const auto launches_seen_by = [&](const Program& program) {
          device.queue().launch(program.kernel(0), 1, out);
          return out.read().at(0);
        };
        CHECK(launches_seen_by(programs[0]) == 1);
        if (loses_values) {
          CHECK_CONTAINS(programs[0].log(), "may lose their values");
          continue;
        }
        CHECK(launches_seen_by(programs[0]) == 2);
        CHECK(launches_seen_by(programs[1]) == 1);
      } catch (const Error& error) {
        CHECK((!loses_values || standard != second));
        CHECK_CONTAINS(error.what(), "__opencl_c_program_scope_global_variables");
      }
    }
  });
}

TEST_CASE("kernels have half exactly where the device reports it") {
  for_each_device([](const Device& device) {
    const auto out = device.zeros<float>(1);
    const Program program = device.build(Source::string(R"(
      #ifdef cl_khr_fp16
      #pragma OPENCL EXTENSION cl_khr_fp16 : enable
      kernel void k(global float* out, half x) { *out = x * x; }
      #else
      kernel void k(global float* out, float x) {}
      #endif)"));
    device.queue().launch(program.kernel(0), 1, out, 1.5F);
    CHECK(out.read()[0] == (device.fp16() ? 2.25F : 0));
  });
}

TEST_CASE("kernels see the sub-groups that the device reports") {
  for_each_device([](const Device& device) {
    const std::uint32_t size = device.info().sub_group_size;
    if (size == 0) return skip("the device has no sub-groups of one size");
    const Program program = device.build(Source::string(R"(
      #ifdef cl_khr_subgroups
      kernel void a(global uint* out) { out[get_global_id(0)] = sub_group_reduce_add(1u); }
      __kernel void b(global uint* out) { out[get_global_id(0)] = get_max_sub_group_size(); }
      #endif)")
                                             .option("-Werror"));
    for (const char* name : {"a", "b"}) {
      const auto out = device.zeros<std::uint32_t>(128);
      device.queue().launch(program.kernel(name), Range(128).group(128), out);
      CHECK(out.read() == std::vector(128, size));
    }
  });
}

}  // namespace kiln::test
