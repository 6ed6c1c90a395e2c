#include "kernel.hpp"

#include "buffer.hpp"

namespace kiln::opencl {

Kernel::Kernel(const Program& program, const backend::KernelInfo& info)
    : program_(program),
      name_(info.name),
      kernel_(create("clCreateKernel", api.clCreateKernel, program.get(), info.symbol.c_str())),
      max_group_size_(query<std::size_t>(api.clGetKernelWorkGroupInfo, kernel_.get(),
                                         program.device().facts().id, CL_KERNEL_WORK_GROUP_SIZE)) {
  // NVIDIA's driver says 256 for every kernel, yet runs any group whose registers fit.
  const DeviceFacts& device = program.device().facts();
  if (device.nvidia) max_group_size_ = device.info.max_group_size;
}

std::string Kernel::code() const {
  const std::string& binary = program_.binary();
  // NVIDIA's binary is PTX with a terminator.
  return program_.device().facts().nvidia ? binary.substr(0, binary.find('\0')) : binary;
}

void Kernel::set_argument(cl_uint index, std::size_t bytes, const void* value) const {
  const cl_int status = api.clSetKernelArg(kernel_.get(), index, bytes, value);
  if (status == CL_SUCCESS) return;
  throw Error(ErrorCode::invalid_argument, "cannot launch '" + name_ + "': the driver refuses " +
                                               std::to_string(bytes) + " bytes for parameter " +
                                               std::to_string(index) + " (" + status_name(status) +
                                               ")");
}

// NVIDIA's driver keeps 32 bits of the global offset, and says nothing.
void Kernel::check_nvidia_offset(const backend::Launch& launch) const {
  if (std::ranges::max(launch.offset) <= INT32_MAX) return;
  throw Error(ErrorCode::unsupported, "cannot launch '" + name_ +
                                          "': NVIDIA's OpenCL takes no global offset above 2^31 - "
                                          "1; pass it as an argument, or use the cuda backend");
}

void Kernel::enqueue(cl_command_queue queue, const backend::Launch& launch) {
  if (launch.local_memory != 0) {
    throw Error(ErrorCode::invalid_argument, "cannot launch '" + name_ +
                                                 "': OpenCL C takes local memory as kiln::local "
                                                 "arguments, not through Range::local_memory");
  }
  if (program_.device().facts().nvidia) check_nvidia_offset(launch);
  std::vector<Unique<cl_mem>> views;  // The queued command keeps them alive after this call.
  const std::scoped_lock lock(mutex_);
  for (cl_uint index = 0; index < launch.argument_count; ++index) {
    const backend::Argument& argument = launch.arguments[index];
    if (argument.kind != KILN_ABI_PARAMETER_BUFFER) {
      set_argument(index, argument.bytes, argument.value);
      continue;
    }
    cl_mem memory = nullptr;
    if (argument.buffer != nullptr) {
      const auto& buffer = backend::from_handle<Buffer>(argument.buffer);
      memory = argument.offset == 0
                   ? buffer.memory()
                   : views.emplace_back(buffer.sub_buffer(argument.offset, argument.bytes)).get();
    }
    set_argument(index, sizeof(cl_mem), static_cast<const void*>(&memory));
  }

  const std::array<std::size_t, 3> group{launch.group[0], launch.group[1], launch.group[2]};
  const bool shifted = (launch.offset[0] | launch.offset[1] | launch.offset[2]) != 0;
  const cl_int status = api.clEnqueueNDRangeKernel(queue, kernel_.get(), launch.dimensions,
                                                   shifted ? launch.offset : nullptr, launch.global,
                                                   group.data(), 0, nullptr, nullptr);
  if (status == CL_OUT_OF_RESOURCES || status == CL_INVALID_WORK_GROUP_SIZE) {
    throw Error(
        ErrorCode::invalid_argument,
        "cannot launch '" + name_ + "' with groups of " +
            std::to_string(group[0] * group[1] * group[2]) + " (" + status_name(status) +
            "): they need more registers or local memory than the device has; use smaller groups");
  }
  check(status, "clEnqueueNDRangeKernel");
}

}  // namespace kiln::opencl
