#include <test_support.hpp>

namespace kiln::test {
namespace {

/// Calls `body` for each device whose OpenCL C goes through kiln-clc's code generation.
void for_each_translated(const std::function<void(const Device&)>& body) {
  for_each_device([&](const Device& device) {
    if (device.info().backend == "opencl") return skip("the driver's own compiler decides this");
    body(device);
  });
}

/// The fault is on line 2 of `text`.
void check_refused(const Device& device, const std::string& text, const std::string& reason,
                   const std::string& option = "-w") {
  CAPTURE(text);
  const Error error = error_of([&] {
    static_cast<void>(device.build(Source::string("// A first piece.\n\n\n", "first.cl")
                                       .add_string(text, "mine.cl")
                                       .option(option)));
  });
  CHECK(error.code() == ErrorCode::build_failed);
  CHECK_CONTAINS(error.what(), "mine.cl:2:");
  CHECK_CONTAINS(error.what(), reason);
}

}  // namespace

TEST_CASE("what is not supported is an error at the user's line") {
  for_each_device([](const Device& device) {
    check_refused(device,
                  "int f(int n) {\n  return n < 2 ? 1 : n * f(n - 1); }\n"
                  "kernel void k(global int* x) { *x = f(*x); }",
                  "recursion");
    if (device.info().backend == "opencl") return;  // Its driver words the other errors.
    check_refused(device, "int f(int); kernel void k(global int* x) {\n  *x = f(1); }",
                  "not defined");
    check_refused(device, "kernel void k(global int* x) {\n  *x = y; }", "undeclared");
    if (device.info().backend != "spirv") return;
    check_refused(device, "kernel void k() {\n  __asm__ volatile(\"exit;\"); }", "assembly");
  });
}

TEST_CASE("a denormal constant is zero when the options say that denormals are") {
  for_each_translated([](const Device& device) {
    const Source source = Source::string("kernel void k(global float* x) { *x += 0x1p-140f; }")
                              .option("-cl-denorms-are-zero");
    const Buffer<float> x = device.zeros<float>(1);
    device.queue().launch(device.build(source).kernel("k"), 1, x);
    CHECK(x.read()[0] == 0);
  });
}

TEST_CASE("denormal halves are kept when the options flush floats") {
  for_each_translated([](const Device& device) {
    const Source source = Source::string(R"(
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
kernel void k(global ushort8* bits) {
  const half8 h = as_half8(*bits);
  *bits = as_ushort8((half8)(h.s01 + h.s23, h.s01 * h.s45, h.s0 - h.s1, fma(h.s0, h.s4, h.s1),
                             fmax(h.s0, h.s1), h.s0 > h.s1 ? h.s4 : h.s6));
})")
                              .option("-cl-denorms-are-zero");
    constexpr std::uint16_t two = 0x4000;
    const auto bits = device.upload(std::vector<std::uint16_t>{64, 3, 1, 2, two, two, 0, 0});
    device.queue().launch(device.build(source).kernel("k"), 1, bits.as<std::byte>());
    CHECK(bits.read() == std::vector<std::uint16_t>{65, 5, 128, 6, 61, 131, 64, two});
  });
}

TEST_CASE("pipes, device-side enqueue and shared virtual memory are errors that say so") {
  for_each_device([](const Device& device) {
    for (const std::string option : {"-cl-std=CL2.0", "-cl-std=CL3.0"}) {
      CAPTURE(option);
      check_refused(device, "\nkernel void k(read_only pipe int p) {}", "support pipes", option);
      check_refused(
          device,
          "kernel void k() {\n  enqueue_kernel(get_default_queue(), 0, ndrange_1D(1), ^{}); }",
          "support device-side enqueue", option);
      if (device.info().backend == "opencl") continue;  // A driver takes it for the device's scope.
      check_refused(
          device,
          "kernel void k(global atomic_int* n) {\n"
          "  atomic_load_explicit(n, memory_order_relaxed, memory_scope_all_svm_devices); }",
          "support shared virtual memory", option);
    }
  });
}

TEST_CASE("macros describe the device") {
  constexpr std::string_view text = R"(
    kernel void k(global int* out) {
      out[0] = __OPENCL_VERSION__ >= 120 && __ENDIAN_LITTLE__;
    #ifdef cl_khr_fp64
      out[1] = 1;
    #endif
    #ifdef cl_khr_int64_base_atomics
      out[2] = 1;
    #endif
    #if defined(cl_khr_subgroups) && defined(KILN_SUB_GROUP_SIZE)
      out[3] = KILN_SUB_GROUP_SIZE;
    #endif
    #if defined(KILN_CUDA)
      out[4] = 'c';
    #elif defined(KILN_VULKAN)
      out[4] = 's';
    #elif defined(KILN_OPENCL)
      out[4] = 'o';
    #endif
    })";
  for_each_device([&](const Device& device) {
    const DeviceInfo& info = device.info();
    const auto out = device.zeros<int>(5);
    device.queue().launch(device.build(Source::string(text)).kernel(0), 1, out);
    CHECK(out.read() == std::vector<int>{1, info.fp64, info.int64_atomics,
                                         static_cast<int>(info.sub_group_size), info.backend[0]});
  });
}

TEST_CASE("the standard options are accepted and take effect") {
  constexpr std::string_view text = R"(
    kernel void k(global int* out) {
      out[0] = sizeof(1.0);
      out[1] = __OPENCL_C_VERSION__;
      out[2] = __FAST_RELAXED_MATH__ + VALUE;
    #pragma unroll 4
      for (int i = 0; i < out[2]; ++i) out[3] += i;
    })";
  for_each_device([&](const Device& device) {
    Source source = Source::string(text);
    for (const char* option :
         {"-cl-single-precision-constant", "-cl-denorms-are-zero", "-cl-mad-enable",
          "-cl-no-signed-zeros", "-cl-unsafe-math-optimizations", "-cl-finite-math-only",
          "-cl-fast-relaxed-math", "-cl-opt-disable", "-cl-std=CL1.1", "-w", "-DVALUE=6"}) {
      source.option(option);
    }
    const auto out = device.zeros<int>(4);
    device.queue().launch(device.build(source).kernel(0), 1, out);
    CHECK(out.read() == std::vector{4, 110, 7, 21});
  });
}

TEST_CASE("warnings reach the log, and -Werror and unknown options fail the build") {
  const Source warns = Source::string("kernel void k(global char* x) {\n  *x = 300; }", "warns.cl");
  for_each_translated([&](const Device& device) {
    CHECK_CONTAINS(device.build(warns).log(), "warns.cl:2:");
    const auto failure = [&](const char* option) {
      return error_of([&] { static_cast<void>(device.build(Source(warns).option(option))); });
    };
    CHECK_CONTAINS(failure("-Werror").what(), "warns.cl:2:");
    CHECK_CONTAINS(failure("-cl-quick").what(), "'-cl-quick' is not supported");
  });
}

}  // namespace kiln::test
