// Kiln and another BLAS on the same memory and queue, with no copy between them.
#include "operands.hpp"

#ifdef KILN_HAS_CUBLAS
#include "peers/cublas.hpp"
#endif
#ifdef KILN_HAS_CLBLAST
#include "peers/clblast.hpp"
#endif

namespace kiln::blas::testing {
namespace {

/// Runs `body` on each device of a backend.
[[maybe_unused]] void on_backend(const std::string& backend,
                                 const std::function<void(const Device&)>& body) {
  if (!test::device_on(backend)) return;
  test::for_each_device([&](const Device& device) {
    try {
      if (device.info().backend == backend) body(device);
    } catch (const Error& error) {
      if (error.code() != ErrorCode::unavailable) throw;
      test::skip(error.what());
    }
  });
}

/// Kiln scales x, the peer adds it to y, and Kiln scales y. Nothing waits in between, so the result
/// is right only if all three use the same memory in the order of one queue.
[[maybe_unused]] void take_turns(const Queue& queue, const Buffer<float>& x, const Buffer<float>& y,
                                 const std::function<void()>& peer_axpy) {
  const Library<float> blas(queue.device());
  queue.fill(x, 1);
  queue.fill(y, 4);
  blas.scal(queue, 3, x);
  peer_axpy();
  blas.scal(queue, 2, y);
  queue.finish();
  CHECK(y.read() == std::vector(y.size(), 14.0F));
}

[[maybe_unused]] constexpr std::size_t shared_size = 100'000;

}  // namespace

#ifdef KILN_HAS_CUBLAS

namespace {

void take_turns_with_cublas(const Queue& queue, const Buffer<float>& x, const Buffer<float>& y) {
  const peers::Cublas cublas(queue);
  take_turns(queue, x, y, [&] {
    const float one = 1;
    peers::succeed(KILN_CUBLAS_FUNCTION(cublasSaxpy_v2)(cublas.handle(), shared_size, &one,
                                                        peers::address<float>(x), 1,
                                                        peers::address<float>(y), 1));
  });
}

}  // namespace

TEST_CASE("cuBLAS works on Kiln's buffers and queue") {
  on_backend("cuda", [](const Device& device) {
    take_turns_with_cublas(device.queue(), device.allocate<float>(shared_size),
                           device.allocate<float>(shared_size + 64).view(64));
  });
}

TEST_CASE("Kiln works on the memory and stream of a cuBLAS application") {
  on_backend("cuda", [](const Device& opened) {
    CUcontext context = nullptr;
    CUstream stream = nullptr;
    CUdeviceptr memory = 0;
    const auto id = static_cast<CUdevice>(opened.native_handle());
    peers::succeed(KILN_CUDA_FUNCTION(cuDevicePrimaryCtxRetain)(&context, id));
    peers::succeed(KILN_CUDA_FUNCTION(cuCtxPushCurrent_v2)(context));
    peers::succeed(KILN_CUDA_FUNCTION(cuStreamCreate)(&stream, CU_STREAM_NON_BLOCKING));
    peers::succeed(KILN_CUDA_FUNCTION(cuMemAlloc_v2)(&memory, 2 * shared_size * sizeof(float)));
    {
      const Device device = wrap_device("cuda", id, reinterpret_cast<std::uint64_t>(context));
      const Buffer<float> both = device.wrap_buffer<float>(memory, 2 * shared_size);
      CHECK(both.native_handle() == memory);
      take_turns_with_cublas(device.wrap_queue(reinterpret_cast<std::uint64_t>(stream)),
                             both.view(0, shared_size), both.view(shared_size));
    }
    // These fail if Kiln has freed what it only borrowed.
    peers::succeed(KILN_CUDA_FUNCTION(cuMemFree_v2)(memory));
    peers::succeed(KILN_CUDA_FUNCTION(cuStreamDestroy_v2)(stream));
    CUcontext current = nullptr;
    peers::succeed(KILN_CUDA_FUNCTION(cuCtxPopCurrent_v2)(&current));
    CHECK(current == context);
    peers::succeed(KILN_CUDA_FUNCTION(cuDevicePrimaryCtxRelease_v2)(id));
  });
}

#else

TEST_CASE("cuBLAS works on Kiln's buffers and queue") { test::skip("built without cuBLAS"); }

#endif

#ifdef KILN_HAS_CLBLAST

namespace {

void take_turns_with_clblast(const Queue& queue, const Buffer<float>& x, const Buffer<float>& y) {
  take_turns(queue, x, y, [&] {
    auto* native = reinterpret_cast<cl_command_queue>(queue.native_handle());
    CHECK(KILN_CLBLAST_FUNCTION(CLBlastSaxpy)(
              shared_size, 1, reinterpret_cast<cl_mem>(x.native_handle()),
              x.offset_bytes() / sizeof(float), 1, reinterpret_cast<cl_mem>(y.native_handle()),
              y.offset_bytes() / sizeof(float), 1, &native, nullptr) == CLBlastSuccess);
  });
  KILN_CLBLAST_FUNCTION(CLBlastClearCache)();  // Its programs would outlive the context.
}

}  // namespace

TEST_CASE("CLBlast works on Kiln's buffers and queue") {
  on_backend("opencl", [](const Device& device) {
    take_turns_with_clblast(device.queue(), device.allocate<float>(shared_size),
                            device.allocate<float>(shared_size + 1024).view(1024));
  });
}

TEST_CASE("Kiln works on the context, buffers and queue of a CLBlast application") {
  on_backend("opencl", [](const Device& opened) {
    const auto number = [](auto handle) { return reinterpret_cast<std::uint64_t>(handle); };
    auto* id = reinterpret_cast<cl_device_id>(opened.native_handle());
    cl_context context =
        KILN_OPENCL_FUNCTION(clCreateContext)(nullptr, 1, &id, nullptr, nullptr, nullptr);
    cl_command_queue queue = KILN_OPENCL_FUNCTION(clCreateCommandQueue)(context, id, 0, nullptr);
    std::array<cl_mem, 2> memory{};
    for (cl_mem& one : memory) {
      one = KILN_OPENCL_FUNCTION(clCreateBuffer)(context, CL_MEM_READ_WRITE,
                                                 shared_size * sizeof(float), nullptr, nullptr);
    }
    {
      const Device device = wrap_device("opencl", number(id), number(context));
      const Buffer<float> y = device.wrap_buffer<float>(number(memory[1]), shared_size);
      CHECK(y.native_handle() == number(memory[1]));
      take_turns_with_clblast(device.wrap_queue(number(queue)),
                              device.wrap_buffer<float>(number(memory[0]), shared_size), y);
    }
    float last = 0;
    CHECK(KILN_OPENCL_FUNCTION(clEnqueueReadBuffer)(queue, memory[1], CL_TRUE,
                                                    (shared_size - 1) * sizeof last, sizeof last,
                                                    &last, 0, nullptr, nullptr) == CL_SUCCESS);
    CHECK(last == 14);
    for (cl_mem one : memory) CHECK(KILN_OPENCL_FUNCTION(clReleaseMemObject)(one) == CL_SUCCESS);
    CHECK(KILN_OPENCL_FUNCTION(clReleaseCommandQueue)(queue) == CL_SUCCESS);
    CHECK(KILN_OPENCL_FUNCTION(clReleaseContext)(context) == CL_SUCCESS);
  });
}

#else

TEST_CASE("CLBlast works on Kiln's buffers and queue") { test::skip("built without CLBlast"); }

#endif

}  // namespace kiln::blas::testing
