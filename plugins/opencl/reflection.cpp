#include "reflection.hpp"

#include <kiln/backend/declaration.hpp>
#include <kiln/backend/opencl_c.hpp>
#include <kiln/image_format.hpp>
#include <span>

#include "driver_faults/workarounds.hpp"

namespace kiln::opencl {
namespace {

std::vector<std::string> device_macros(const PhysicalDevice& device) {
  std::vector<std::string> features{"define=__ENDIAN_LITTLE__=1"};
  const std::string version = query_text(api.clGetDeviceInfo, device.id, CL_DEVICE_VERSION);
  if (version.size() >= 10) {  // "OpenCL 3.0 ..."
    features.push_back(std::string("define=__OPENCL_VERSION__=") + version[7] + version[9] + '0');
  }
  if (device.has_images) features.emplace_back("define=__IMAGE_SUPPORT__=1");
  for (const std::string& feature : device.features) features.push_back("extension=" + feature);
  for (const std::string& extension : device.extensions)
    features.push_back("extension=" + extension);
  return features;
}

/// Unknown unless `name` is a built-in scalar or vector.
Type built_in_type(std::string_view name) {
  for (const ScalarInfo& scalar : std::span(scalars).subspan(1)) {
    for (const std::uint32_t lanes : {1, 2, 3, 4, 8, 16}) {
      const Type type = Type::of(scalar.scalar, lanes);
      if (name.starts_with(scalar.name) && name == type.name()) return type;
    }
  }
  return {};
}

Parameter driver_parameter(cl_kernel kernel, cl_uint index) {
  Parameter parameter;
  parameter.name = query_text(api.clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_NAME);
  parameter.type_name = query_text(api.clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_TYPE_NAME);
  const auto space = query<cl_kernel_arg_address_qualifier>(api.clGetKernelArgInfo, kernel, index,
                                                            CL_KERNEL_ARG_ADDRESS_QUALIFIER);
  parameter.kind = space == CL_KERNEL_ARG_ADDRESS_PRIVATE ? ParameterKind::value
                   : space == CL_KERNEL_ARG_ADDRESS_LOCAL ? ParameterKind::local
                                                          : ParameterKind::buffer;
  std::string_view name = parameter.type_name;
  if (name.ends_with('*')) name.remove_suffix(1);
  parameter.type = built_in_type(name);
  const auto access = query<cl_kernel_arg_access_qualifier>(api.clGetKernelArgInfo, kernel, index,
                                                            CL_KERNEL_ARG_ACCESS_QUALIFIER);
  if (name == "sampler_t") parameter.kind = ParameterKind::sampler;
  if (access == CL_KERNEL_ARG_ACCESS_NONE || parameter.type_name.ends_with('*')) return parameter;
  // Pipes have an access too. Behind a typedef, only kiln-clc knows an image's shape.
  const auto qualifiers = query<cl_kernel_arg_type_qualifier>(api.clGetKernelArgInfo, kernel, index,
                                                              CL_KERNEL_ARG_TYPE_QUALIFIER);
  constexpr cl_kernel_arg_type_qualifier pipe = 1 << 3;  // Of OpenCL 2.0.
  if ((qualifiers & pipe) != 0) {
    throw Error(ErrorCode::build_failed,
                "Kiln does not support pipes, such as '" + parameter.name + "'; use a buffer");
  }
  const bool is_named_image = name.find("image") != std::string_view::npos;
  if (!is_named_image && parameter.kind != ParameterKind::buffer) return parameter;
  const ImageAccess allowed = access == CL_KERNEL_ARG_ACCESS_READ_ONLY    ? ImageAccess::read_only
                              : access == CL_KERNEL_ARG_ACCESS_WRITE_ONLY ? ImageAccess::write_only
                                                                          : ImageAccess::read_write;
  parameter.kind = ParameterKind::image;
  parameter.type_name =
      std::string(to_string(allowed)).append(" ").append(name.substr(name.rfind(' ') + 1));
  return parameter;
}

/// They differ if the source branches on a macro that only the driver's compiler has.
bool agree(const Parameter& driver, const Parameter& declared) {
  if (parse_image_type(driver.type_name) && driver.type_name != declared.type_name) return false;
  // A driver shows a sampler behind a typedef as a value.
  const bool may_be_sampler = driver.kind == ParameterKind::value && !driver.type.known();
  return (driver.kind == declared.kind ||
          (may_be_sampler && declared.kind == ParameterKind::sampler)) &&
         driver.name == declared.name && (!driver.type.known() || driver.type == declared.type);
}

void ask_for_parameters(const PhysicalDevice& device, cl_kernel kernel,
                        const backend::KernelInfo* exact, backend::KernelInfo& info) {
  const auto count = query<cl_uint>(api.clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS);
  for (cl_uint index = 0; index < count; ++index) {
    info.parameters.push_back(driver_parameter(kernel, index));
    const auto space = query<cl_kernel_arg_address_qualifier>(api.clGetKernelArgInfo, kernel, index,
                                                              CL_KERNEL_ARG_ADDRESS_QUALIFIER);
    info.data += space == CL_KERNEL_ARG_ADDRESS_CONSTANT ? constant_parameter : other_parameter;
  }
  if (exact == nullptr || !std::ranges::equal(info.parameters, exact->parameters, agree)) return;
  for (cl_uint index = 0; index < count; ++index) {
    if (workaround::misreads(device, info.parameters[index], exact->parameters[index])) {
      info.data[index] = misread_parameter;
    }
  }
  info.parameters = exact->parameters;
  info.declaration = exact->declaration;
}

void take_declared_parameters(cl_kernel kernel, const backend::KernelInfo* exact,
                              backend::KernelInfo& info) {
  const auto count = query<cl_uint>(api.clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS);
  if (exact == nullptr || exact->parameters.size() != count) {
    throw Error(ErrorCode::build_failed,
                "the parameters of '" + info.name +
                    "' depend on the driver's own macros, and it cannot list them beside a kernel "
                    "that has none; give every kernel a parameter");
  }
  info.parameters = exact->parameters;
  info.declaration = exact->declaration;
  for (const auto& parameter : backend::Declaration::decode(exact->declaration).parameters) {
    const bool is_constant =
        (parameter.qualifiers >> static_cast<unsigned>(Qualifier::constant_memory) & 1) != 0;
    info.data += is_constant ? constant_parameter : other_parameter;
  }
}

}  // namespace

backend::Binary read_with_clc(const PhysicalDevice& device, const backend::Snapshot& snapshot) {
  std::vector<std::string> features = device_macros(device);
  // Compilers built on Clang store the whole vector, and undo other work-items' stores to it.
  features.emplace_back("split_lane_stores");
  if (device.nvidia) features.emplace_back("padded_tables");
  try {
    return plugin::compile_opencl_c(snapshot, "reflection", features);
  } catch (const Error& error) {
    if (backend::is_refusal_by_clc(error)) throw;
    plugin::log_debug("types behind typedefs in '" + snapshot.name +
                      "' go unchecked: " + error.what());
    return {};
  }
}

std::vector<backend::KernelInfo> reflect(const PhysicalDevice& device, cl_program program,
                                         const std::vector<backend::KernelInfo>& declared,
                                         bool has_argument_info) {
  std::vector<backend::KernelInfo> kernels;
  if (query<std::size_t>(api.clGetProgramInfo, program, CL_PROGRAM_NUM_KERNELS) == 0)
    return kernels;
  const std::string names = query_text(api.clGetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES);
  for (const std::string& name : backend::split(names, ';')) {
    const auto kernel = create("clCreateKernel", api.clCreateKernel, program, name.c_str());
    backend::KernelInfo info{.name = name, .symbol = name};
    std::ranges::copy(
        query<std::array<std::size_t, 3>>(api.clGetKernelWorkGroupInfo, kernel.get(), device.id,
                                          CL_KERNEL_COMPILE_WORK_GROUP_SIZE),
        info.required_group_size.begin());
    info.local_memory = workaround::local_memory(device, kernel.get());
    const auto found = std::ranges::find(declared, name, &backend::KernelInfo::name);
    const backend::KernelInfo* exact = found != declared.end() ? &*found : nullptr;
    if (has_argument_info) {
      ask_for_parameters(device, kernel.get(), exact, info);
    } else {
      take_declared_parameters(kernel.get(), exact, info);
    }
    kernels.push_back(std::move(info));
  }
  return kernels;
}

std::vector<backend::VariableInfo> reflect_variables(
    const PhysicalDevice& device, cl_program program,
    const std::vector<backend::VariableInfo>& declared) {
  constexpr cl_program_build_info global_variable_bytes = 0x1185;  // Of OpenCL 2.0.
  std::size_t bytes = 0;
  if (!declared.empty() ||
      api.clGetProgramBuildInfo(program, device.id, global_variable_bytes, sizeof bytes, &bytes,
                                nullptr) != CL_SUCCESS ||
      bytes == 0) {
    return declared;
  }
  return {{.bytes = bytes}};
}

}  // namespace kiln::opencl
