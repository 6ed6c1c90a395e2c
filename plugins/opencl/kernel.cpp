#include "kernel.hpp"

#include <kiln/plugin/launch.hpp>

#include "buffer.hpp"
#include "driver_faults/workarounds.hpp"
#include "reflection.hpp"

namespace kiln::opencl {

Kernel::Kernel(const Program& program, const backend::KernelInfo& info)
    : program_(program),
      name_(info.name),
      spaces_(info.data),
      kernel_(create("clCreateKernel", api.clCreateKernel, program.get(), info.symbol.c_str())),
      max_group_size_(workaround::max_group_size(program.device().physical(), kernel_.get())) {}

std::string Kernel::code() const {
  const std::string& binary = program_.binary();
  // NVIDIA's binary is PTX with a terminator.
  return program_.device().physical().nvidia ? binary.substr(0, binary.find('\0')) : binary;
}

void Kernel::set_argument(cl_uint index, std::size_t bytes, const void* value) const {
  const cl_int status = api.clSetKernelArg(kernel_.get(), index, bytes, value);
  if (status == CL_SUCCESS) return;
  plugin::refuse_launch(ErrorCode::invalid_argument, name_,
                        "the driver refuses " + std::to_string(bytes) + " bytes for parameter " +
                            std::to_string(index) + " (" + status_name(status) + ")");
}

bool Kernel::check_launch(const backend::Launch& launch) {
  const std::scoped_lock lock(mutex_);
  for (cl_uint index = 0; index < launch.argument_count; ++index) {
    const backend::Argument& argument = launch.arguments[index];
    if (argument.kind == KILN_ABI_PARAMETER_VALUE)
      set_argument(index, argument.bytes, argument.value);
  }
  return true;
}

// Drivers measure a `constant` argument by its whole cl_mem, and some add them all up.
bool Kernel::needs_sub_buffer(cl_uint index, const backend::Argument& argument) const {
  if (argument.offset != 0) return true;
  const std::uint64_t limit = program_.device().physical().constant_memory;
  const bool may_be_constant =
      index < spaces_.size() ? spaces_[index] == constant_parameter : argument.bytes <= limit;
  const bool is_known = index < spaces_.size();
  if (!may_be_constant || (!is_known && program_.device().physical().nvidia)) return false;
  const std::uint64_t share =
      limit / std::max<std::size_t>(std::ranges::count(spaces_, constant_parameter), 1);
  return backend::from_handle<Buffer>(argument.buffer).size() > std::max(share, argument.bytes);
}

Unique<cl_mem> Kernel::view_for(cl_uint index, const backend::Argument& argument,
                                cl_command_queue queue) const {
  const Device& device = program_.device();
  const auto& buffer = backend::from_handle<Buffer>(argument.buffer);
  const bool is_constant = index < spaces_.size() && spaces_[index] == constant_parameter;
  if (!is_constant || !workaround::copies_constant_views(device.physical())) {
    return buffer.sub_buffer(argument.offset, argument.bytes);
  }
  auto copy = create("clCreateBuffer", api.clCreateBuffer, device.context(), CL_MEM_READ_ONLY,
                     argument.bytes, nullptr);
  check(api.clEnqueueCopyBuffer(queue, buffer.memory(), copy.get(), argument.offset, 0,
                                argument.bytes, 0, nullptr, nullptr),
        "clEnqueueCopyBuffer");
  return copy;
}

void Kernel::refuse_resources(const backend::Launch& launch, cl_int status) const {
  const std::uint64_t limit = program_.device().physical().constant_memory;
  std::uint64_t constant_bytes = 0;
  for (std::size_t index = 0; index < std::min<std::size_t>(spaces_.size(), launch.argument_count);
       ++index) {
    if (spaces_[index] == constant_parameter) constant_bytes += launch.arguments[index].bytes;
  }
  if (constant_bytes > limit) {
    plugin::refuse_launch(ErrorCode::invalid_argument, name_,
                          "its constant arguments have " + std::to_string(constant_bytes) +
                              " bytes, and the device allows " + std::to_string(limit) + " (" +
                              status_name(status) + "); declare them global const");
  }
  throw Error(
      ErrorCode::invalid_argument,
      "cannot launch '" + name_ + "' with groups of " +
          std::to_string(launch.group[0] * launch.group[1] * launch.group[2]) + " (" +
          status_name(status) +
          "): they need more registers or local memory than the device has; use smaller groups");
}

void Kernel::enqueue(cl_command_queue queue, const backend::Launch& launch) {
  workaround::check_offset(program_.device().physical(), name_, launch);
  if (const std::size_t index = spaces_.find(misread_parameter); index != std::string::npos) {
    plugin::refuse_launch(ErrorCode::unsupported, name_,
                          "PoCL cannot pass an image or a sampler whose type is a typedef, as that "
                          "of parameter " +
                              std::to_string(index) + " is; write out the type, or use a macro");
  }
  std::vector<Unique<cl_mem>> views;  // The queued command keeps them alive after this call.
  const std::scoped_lock lock(mutex_);
  for (cl_uint index = 0; index < launch.argument_count; ++index) {
    const backend::Argument& argument = launch.arguments[index];
    if (argument.kind == KILN_ABI_PARAMETER_SAMPLER) {
      cl_sampler sampler = program_.device().sampler(backend::sampler_of(argument));
      set_argument(index, sizeof(cl_sampler), static_cast<const void*>(&sampler));
      continue;
    }
    if (argument.kind == KILN_ABI_PARAMETER_VALUE || argument.kind == KILN_ABI_PARAMETER_LOCAL) {
      set_argument(index, argument.bytes, argument.value);
      continue;
    }
    cl_mem memory = nullptr;
    if (argument.kind == KILN_ABI_PARAMETER_IMAGE) {
      memory = backend::image_of<Image>(argument).memory();
    } else if (argument.buffer != nullptr) {
      memory = needs_sub_buffer(index, argument)
                   ? views.emplace_back(view_for(index, argument, queue)).get()
                   : backend::from_handle<Buffer>(argument.buffer).memory();
    }
    set_argument(index, sizeof(cl_mem), static_cast<const void*>(&memory));
  }

  const std::array<std::size_t, 3> group{launch.group[0], launch.group[1], launch.group[2]};
  const bool shifted = plugin::has_offset(launch);
  const cl_int status = api.clEnqueueNDRangeKernel(queue, kernel_.get(), launch.dimensions,
                                                   shifted ? launch.offset : nullptr, launch.global,
                                                   group.data(), 0, nullptr, nullptr);
  if (status == CL_OUT_OF_RESOURCES || status == CL_INVALID_WORK_GROUP_SIZE)
    refuse_resources(launch, status);
  check(status, "clEnqueueNDRangeKernel");
}

}  // namespace kiln::opencl
