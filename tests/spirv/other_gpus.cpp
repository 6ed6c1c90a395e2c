// What other vendors' devices would show, on lavapipe behind mock_loader.cpp. A "mocked:" case is
// the child's part of the test before it.
#include <dlfcn.h>

#include <algorithm>
#include <kiln/bundle.hpp>
#include <numeric>
#include <sstream>

#include "vulkan_support.hpp"

namespace kiln::test {
namespace {

/// Runs a "mocked:" case, which must pass, and gives `check` what the mock printed.
void run_mocked(const std::string& name, const std::string& traits,
                const std::function<void(const std::string&)>& check = {}) {
  for_each_vulkan_device([&](const Device& device) {
    if (!is_lavapipe(device)) return skip("the mock stands before lavapipe");
    Dl_info loader{};
    ::dladdr(::dlsym(::dlopen("libvulkan.so.1", RTLD_NOW), "vkGetInstanceProcAddr"), &loader);
    const char* libraries = std::getenv("LD_LIBRARY_PATH");
    const Outcome child =
        run({"test-spirv", "--no-skip", "--test-case=mocked: " + name},
            {{"LD_LIBRARY_PATH", build_path("lib/mock-vulkan").string() +
                                     (libraries != nullptr ? std::string(":") + libraries : "")},
             {"MOCK_LOADER", loader.dli_fname},
             {"MOCK_TRAITS", traits},
             {"MOCK_DEVICE", device.info().selector}});
    CHECK_MESSAGE(child.status == 0, child.out, child.err);
    CHECK_CONTAINS(child.out, "1 passed");
    if (check) check(child.err);
  });
}

Device mocked_device() { return open_device(std::getenv("MOCK_DEVICE")); }

}  // namespace

TEST_CASE("where sub-groups vary in width, a kernel that uses them asks for one") {
  run_mocked("sub-groups", "", [](const std::string& calls) {
    std::string asked;
    std::istringstream lines(calls);
    for (std::string line; std::getline(lines, line);) {
      if (line.starts_with("sub-groups: ")) asked += line.substr(12) + "\n";
    }
    CHECK(asked ==
          "fixed width, full\nfixed width, maybe partial\nany width, maybe partial\n"
          "fixed width, full\n");
  });
}

TEST_CASE("mocked: sub-groups" * doctest::skip()) {
  const Device device = mocked_device();
  const std::uint32_t width = device.info().sub_group_size;
  const Program program = device.build(Source::string(R"(
    kernel void together(global uint* out) { *out = sub_group_reduce_max(get_sub_group_local_id()); }
    kernel void apart(global uint* out) { *out = 0; })"));
  const auto out = device.zeros<std::uint32_t>(1);
  device.queue().launch(program.kernel("together"), Range(2, width).group(2, width), out);
  CHECK(out.read() == Numbers{width - 1});
  device.queue().launch(program.kernel("together"), Range(3).group(3), out);
  device.queue().launch(program.kernel("apart"), Range(width).group(width), out);
  const Program glsl = device.build(shader(R"(
    #extension GL_KHR_shader_subgroup_arithmetic : require
    layout(local_size_x = 64) in;
    layout(binding = 0) buffer Out { uint lanes; };
    void main() { lanes = subgroupAdd(1); })"));
  device.queue().launch(glsl.kernel("main"), 64, out);
  CHECK(out.read() == Numbers{width});
}

TEST_CASE("where the width of sub-groups is not certain, OpenCL C gets none") {
  run_mocked("no sub-groups", "no_size_control");
  run_mocked("no sub-groups", "few_subgroups");
}

TEST_CASE("mocked: no sub-groups" * doctest::skip()) {
  const Device device = mocked_device();
  CHECK(device.info().sub_group_size == 0);
  CHECK_CONTAINS(
      build_failure(
          device, Source::string("kernel void k(global int* x) { *x = sub_group_reduce_add(1); }")),
      "sub_group_reduce_add");
}

TEST_CASE("64-bit atomics in buffers do not pass for those in shared memory") {
  run_mocked("atomics", "");
}

TEST_CASE("mocked: atomics" * doctest::skip()) {
  const Device device = mocked_device();
  CHECK_FALSE(device.info().int64_atomics);
  const auto adding_to = [](const std::string& place) {
    return shader(R"(
      #extension GL_EXT_shader_atomic_int64 : require
      #extension GL_EXT_shader_explicit_arithmetic_types : require
      layout(binding = 0) buffer Out { uint64_t total; };
      shared uint64_t sums[2];
      shared uint count;
      void main() { sums[0] = atomicAdd(count, 1); atomicAdd()" +
                  place + ", 5ul); }");
  };
  const auto total = device.zeros<std::uint64_t>(1);
  device.queue().launch(device.build(adding_to("total")).kernel("main"), 1, total);
  CHECK(total.read()[0] == 5);

  const Source source = adding_to("sums[1]");
  CHECK_CONTAINS(build_failure(device, source), "shared_int64_atomics");
  const Bundle bundle = Bundle().add(source, "spirv:int64_atomics");
  CHECK_CONTAINS(error_of([&] { static_cast<void>(bundle.build(device, "test")); }).what(),
                 "shared_int64_atomics");
}

TEST_CASE("denormal doubles are asked for where only floats have a mode of their own") {
  run_mocked("denormals", "denormals");
}

TEST_CASE("mocked: denormals" * doctest::skip()) {
  const Program program =
      mocked_device().build(Source::string("kernel void k(global double* x) { *x *= *x; }"));
  CHECK_CONTAINS(program.kernel(0).code(), "DenormPreserve 64");

  // Halves must then be in the same modes as doubles.
  const Source mixed = Source::string(R"(
    #pragma OPENCL EXTENSION cl_khr_fp16 : enable
    kernel void k(global double* x, global half* y) { *x *= *x; *y *= *y; })");
  const std::string code = mocked_device().build(mixed).kernel(0).code();
  for (const std::string mode : {"DenormPreserve", "RoundingModeRTE", "SignedZeroInfNanPreserve"}) {
    CHECK_CONTAINS(code, mode + " 16");
    CHECK_CONTAINS(code, mode + " 64");
  }
}

TEST_CASE("a device without images says so, and runs the rest of a bundle") {
  run_mocked("no images", "no_images");
}

TEST_CASE("mocked: no images" * doctest::skip()) {
  const Device device = mocked_device();
  CHECK(device.image_support().formats.empty());
  const Source source = Source::string(
      "kernel void k(write_only image2d_t to) { write_imagef(to, (int2)0, (float4)1); }",
      "draw.cl");
  CHECK_CONTAINS(build_failure(device, source), "images");
  const Bundle bundle =
      Bundle().add(source, "spirv").add(Source::string("kernel void k() {}", "plain.cl"), "spirv");
  CHECK_CONTAINS(error_of([&] { static_cast<void>(bundle.build(device, "draw")); }).what(),
                 "feature images");
  CHECK(bundle.build(device, "plain").origin() == Origin::bundle);
}

TEST_CASE("a device that pushes no descriptors still binds buffers") {
  run_mocked("pools", "no_push", [](const std::string& calls) {
    CHECK(calls.find("push_descriptor") == std::string::npos);
  });
}

TEST_CASE("mocked: pools" * doctest::skip()) {
  const Device device = mocked_device();
  const Program program =
      Bundle().add(Source::file(data_path("spirv/scale.comp")), "spirv").build(device, "scale");
  CHECK(program.origin() == Origin::bundle);
  const auto values = device.upload(std::vector<double>(70000, 1.5));
  device.queue().launch(program.kernel(0), Range(values.size()).group(1), values, 2.0);
  CHECK(values.read() == std::vector<double>(70000, 3));
}

TEST_CASE("transfers get a hardware queue of their own only if it shares the kernels' clock") {
  run_mocked("opening", "transfer_family", [](const std::string& calls) {
    CHECK_CONTAINS(calls, "queue families: 2");
    CHECK_CONTAINS(calls, "_calibrated_timestamps");
  });
  run_mocked("opening", "transfer_family no_calibration",
             [](const std::string& calls) { CHECK_CONTAINS(calls, "queue families: 1"); });
}

TEST_CASE("mocked: opening" * doctest::skip()) {
  try {
    CHECK(mocked_device().info().backend == "spirv");
  } catch (const Error& error) {
    CHECK_CONTAINS(error.what(), "vkCreateDevice");  // The second family is only pretended.
  }
}

TEST_CASE("a submission holds a bounded number of launches and of work-items") {
  const auto at_most = [](std::uint32_t most, std::uint32_t all) {
    return [=](const std::string& calls) {
      Numbers counts;
      std::istringstream lines(calls);
      for (std::string line; std::getline(lines, line);) {
        if (line.starts_with("dispatches: ")) counts.push_back(std::stoul(line.substr(12)));
      }
      REQUIRE(std::reduce(counts.begin(), counts.end()) == all);
      CHECK(std::ranges::max(counts) <= most);
    };
  };
  run_mocked("small launches", "no_work", at_most(1024, 3000 + 2 * 3000 + 300 * 100 + 5000));
  run_mocked("large launches", "no_work", at_most(16, 300 + 2 * 300 + 300 * 10 + 5000));
}

namespace {

void launch_and_replay(std::uint32_t launches, std::uint32_t items) {
  const Device device = mocked_device();
  const Kernel kernel = device.build(Source::string("kernel void k() {}")).kernel(0);
  const auto launching = [&](std::uint32_t count) {
    return [&, count](const Queue& queue) {
      for (std::uint32_t i = 0; i < count; ++i) queue.launch(kernel, Range(items).group(256));
    };
  };
  launching(launches)(device.queue());
  device.queue().replay(device.record(launching(launches)), 2);
  device.queue().replay(device.record(launching(launches / 30)), 300);
  device.queue().replay(device.record(launching(1)), 5000);
  CHECK_NOTHROW(device.finish());
}

}  // namespace

TEST_CASE("mocked: small launches" * doctest::skip()) { launch_and_replay(3000, 256); }

TEST_CASE("a value that changes before every replay is all that is encoded again") {
  run_mocked("changing value", "no_work", [](const std::string& calls) {
    const std::size_t last = calls.rfind("encoded: ");
    REQUIRE(last != std::string::npos);
    // The recording, three replays, its two sides, the changed launch, and the whole again.
    CHECK(std::stoul(calls.substr(last + 9)) <= 100 + 3 * 100 + 99 + 297 + 100);
  });
}

TEST_CASE("mocked: changing value" * doctest::skip()) {
  const Device device = mocked_device();
  const Kernel kernel = device.build(Source::string("kernel void k(int n) {}")).kernel(0);
  const Recording recording = device.record([&](const Queue& queue) {
    for (int launch = 0; launch < 100; ++launch) queue.launch(kernel, 1, 0);
  });
  for (int n = 0; n < 300; ++n) {
    recording.set(50, "n", n);
    device.queue().replay(recording);
  }
  // Once it stays, the launch is recorded too.
  device.queue().replay(recording, 256);
  CHECK_NOTHROW(device.finish());
}

TEST_CASE("mocked: large launches" * doctest::skip()) { launch_and_replay(300, 1 << 23); }

}  // namespace kiln::test
