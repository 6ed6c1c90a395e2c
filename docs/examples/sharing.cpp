// Kiln inside an application that has its own OpenCL context, queue and buffer.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <iostream>
#include <kiln/kiln.hpp>

namespace {

constexpr unsigned n = 4;

template <class Handle>
std::uint64_t number(Handle handle) {
  return reinterpret_cast<std::uint64_t>(handle);
}

void check(cl_int status) {
  if (status != CL_SUCCESS) throw std::runtime_error("OpenCL error " + std::to_string(status));
}

float use_kiln(cl_device_id id, cl_context context, cl_command_queue commands, cl_mem memory) {
  kiln::Device device = kiln::wrap_device("opencl", number(id), number(context));
  kiln::Queue queue = device.wrap_queue(number(commands));
  kiln::Buffer<float> y = device.wrap_buffer<float>(number(memory), n);

  const kiln::Program program = device.build(kiln::Source::file("saxpy.cl").define("T", "float"));
  const kiln::Buffer<float> x = device.allocate<float>(n);
  const float three = 3;
  check(clEnqueueFillBuffer(reinterpret_cast<cl_command_queue>(queue.native_handle()),
                            reinterpret_cast<cl_mem>(x.native_handle()), &three, sizeof three,
                            x.offset_bytes(), x.size_bytes(), 0, nullptr, nullptr));
  queue.launch(program.kernel("saxpy"), n, 2.0f, x, y, n);
  return y.read()[0];
}

}  // namespace

int main() try {
  auto* id = reinterpret_cast<cl_device_id>(kiln::open_device("opencl").native_handle());
  cl_int status = CL_SUCCESS;
  cl_context context = clCreateContext(nullptr, 1, &id, nullptr, nullptr, &status);
  check(status);
  cl_command_queue commands = clCreateCommandQueue(context, id, 0, &status);
  check(status);
  float ones[n] = {1, 1, 1, 1};
  cl_mem memory = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof ones, ones, &status);
  check(status);

  const float result = use_kiln(id, context, commands, memory);
  std::cout << "y[0] = " << result << '\n';
  check(clReleaseMemObject(memory));
  check(clReleaseCommandQueue(commands));
  check(clReleaseContext(context));
  return result == 7 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
