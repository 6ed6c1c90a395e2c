#include "kernel.hpp"

#include <kiln/plugin/grid.hpp>
#include <kiln/plugin/launch.hpp>

#include "buffer.hpp"
#include "device_info.hpp"
#include "image.hpp"

namespace kiln::cuda {
namespace {

/// The same on every GPU that CUDA 12 supports.
constexpr plugin::GroupCounts grid_limit{INT32_MAX, 65535, 65535};

}  // namespace

Kernel::Kernel(const Program& program, const backend::KernelInfo& info)
    : program_(program), name_(info.name), opencl_c_(info.data == from_opencl_c) {
  const InContext scope(program.module().context());
  check(api.cuModuleGetFunction(&function_, program.module().get(), info.symbol.c_str()),
        "cuModuleGetFunction");
  max_group_size_ = attribute(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
  if (opencl_c_ && info.local_memory > backend::ptx_static_local_limit)
    own_dynamic_bytes_ = info.local_memory;
}

int Kernel::attribute(CUfunction_attribute which) const {
  int value = 0;
  check(api.cuFuncGetAttribute(&value, which, function_), "cuFuncGetAttribute");
  return value;
}

std::uint64_t Kernel::set_parameters(const backend::Launch& launch,
                                     LaunchParameters& parameters) const {
  if (launch.argument_count >= parameters.pointers.size()) {
    parameters.pointers.resize(launch.argument_count + 1);
    parameters.addresses.resize(launch.argument_count + 1);
  }
  backend::LocalLayout shared(own_dynamic_bytes_ + launch.local_memory);
  for (std::uint32_t index = 0; index < launch.argument_count; ++index) {
    const backend::Argument& argument = launch.arguments[index];
    std::uint64_t& address = parameters.addresses[index];
    parameters.pointers[index] =
        argument.kind == KILN_ABI_PARAMETER_VALUE ? argument.value : &address;
    if (argument.kind == KILN_ABI_PARAMETER_LOCAL) {
      address = shared.add(argument.bytes);
    } else if (argument.kind == KILN_ABI_PARAMETER_SAMPLER) {
      address = backend::sampler_of(argument).bits();
    } else if (argument.kind == KILN_ABI_PARAMETER_IMAGE && opencl_c_) {
      parameters.pointers[index] = &backend::image_of<Image>(argument).argument();
    } else if (argument.kind == KILN_ABI_PARAMETER_IMAGE) {
      address = image_handle(argument, index);
    } else if (argument.buffer == nullptr) {
      address = 0;
    } else {
      address = backend::from_handle<Buffer>(argument.buffer).address() + argument.offset;
      if (opencl_c_ && address % buffer_alignment != 0) {
        plugin::refuse_launch(
            ErrorCode::invalid_argument, name_,
            "the wrapped pointer for parameter " + std::to_string(index) +
                " lacks the alignment of 16 bytes; wrap its whole allocation and pass an offset");
      }
    }
  }
  return shared.size();
}

std::uint64_t Kernel::image_handle(const backend::Argument& argument, std::uint32_t index) const {
  auto& image = backend::image_of<Image>(argument);
  const auto refuse = [&](const std::string& cause) {
    plugin::refuse_launch(ErrorCode::invalid_argument, name_,
                          "the image for parameter " + std::to_string(index) + ' ' + cause);
  };
  if (backend::access_of(argument) != ImageAccess::read_only) {
    if (!image.has_array()) refuse("lies on a buffer, and so has no surface; pass the buffer");
    return image.surface();
  }
  const Sampler sampler = backend::sampler_of(argument);
  if (!image.has_array() && (sampler.normalized() || sampler.filter() == Filter::linear)) {
    refuse("lies on a buffer, and so has neither a filter nor normalised coordinates");
  }
  return image.texture(sampler);
}

void Kernel::check_native_launch(const backend::Launch& launch) const {
  plugin::check_no_offset(name_, launch);
  for (std::uint32_t axis = 0; axis < launch.dimensions; ++axis) {
    if (launch.global[axis] <= std::uint64_t{grid_limit[axis]} * launch.group[axis]) continue;
    plugin::refuse_launch(ErrorCode::unsupported, name_,
                          "CUDA allows " + std::to_string(grid_limit[axis]) +
                              " groups in dimension " + std::to_string(axis) +
                              ", and only OpenCL C kernels can be split; use larger groups");
  }
}

// Past 48 KiB in all, a function must opt in.
void Kernel::allow_shared_memory(std::uint64_t bytes) {
  const std::scoped_lock lock(mutex_);
  if (bytes <= allowed_dynamic_bytes_) return;
  const InContext scope(program_.module().context());
  if (api.cuFuncSetAttribute(function_, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                             static_cast<int>(bytes)) == CUDA_ERROR_INVALID_VALUE) {
    plugin::refuse_launch(ErrorCode::invalid_argument, name_,
                          std::to_string(bytes) + " bytes of local memory, beside its own " +
                              std::to_string(attribute(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES)) +
                              ", are more than the device has");
  }
  allowed_dynamic_bytes_ = bytes;
}

template <class Issue>
void Kernel::for_each_grid(const backend::Launch& launch, LaunchParameters& parameters,
                           const Issue& issue) {
  const bool is_row = launch.dimensions == 1 && launch.global[0] <= grid_limit[0];
  if (!opencl_c_ && (!is_row || launch.offset[0] != 0)) check_native_launch(launch);
  const std::uint64_t shared = set_parameters(launch, parameters);
  if (shared != 0) allow_shared_memory(shared);

  const auto dispatch = [&](const backend::GridArguments& grid, const auto& groups) {
    parameters.pointers[launch.argument_count] = &grid;  // Only OpenCL C kernels read this far.
    issue(groups, static_cast<unsigned>(shared), const_cast<void**>(parameters.pointers.data()));
  };
  // The usual launch skips the loops that split a grid.
  if (is_row) [[likely]] {
    const std::uint32_t groups = static_cast<std::uint32_t>(launch.global[0]) / launch.group[0];
    const backend::GridArguments grid{{launch.offset[0], 0, 0}, {}, {groups, 1, 1}, 1};
    return dispatch(grid, grid.groups);
  }
  plugin::split_grid(launch, grid_limit, dispatch);
}

bool Kernel::check_launch(const backend::Launch& launch) {
  LaunchParameters parameters{{}, {}};
  for_each_grid(launch, parameters, [](const auto&, unsigned, void**) {});
  return true;
}

void Kernel::enqueue(CUstream stream, const backend::Launch& launch, LaunchParameters& parameters) {
  for_each_grid(launch, parameters, [&](const auto& groups, unsigned shared, void** arguments) {
    const auto issue = [&] {
      return api.cuLaunchKernel(function_, groups[0], groups[1], groups[2], launch.group[0],
                                launch.group[1], launch.group[2], shared, stream, arguments,
                                nullptr);
    };
    // Drivers take the context from the stream, which saves making it current. One that does
    // not, or a default stream, refuses the launch and runs nothing.
    CUresult status = issue();
    if (status == CUDA_ERROR_INVALID_CONTEXT || status == CUDA_ERROR_INVALID_HANDLE) {
      const InContext scope(program_.module().context());
      status = issue();
    }
    check(status, "cuLaunchKernel");
  });
}

void Kernel::describe_nodes(const backend::Launch& launch, LaunchParameters& parameters,
                            const std::function<void(const CUDA_KERNEL_NODE_PARAMS&)>& add) {
  for_each_grid(launch, parameters, [&](const auto& groups, unsigned shared, void** arguments) {
    add({.func = function_,
         .gridDimX = groups[0],
         .gridDimY = groups[1],
         .gridDimZ = groups[2],
         .blockDimX = launch.group[0],
         .blockDimY = launch.group[1],
         .blockDimZ = launch.group[2],
         .sharedMemBytes = shared,
         .kernelParams = arguments});
  });
}

}  // namespace kiln::cuda
