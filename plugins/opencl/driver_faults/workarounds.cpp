#include "workarounds.hpp"

#include <kiln/backend/convert.hpp>

#include <cstdlib>
#include <kiln/backend/oclgrind.hpp>
#include <kiln/plugin/launch.hpp>

namespace kiln::opencl::workaround {
namespace {

bool is_pocl(const PhysicalDevice& device, const std::string& version = {}) {
  return device.info.driver.starts_with("Portable Computing Language " + version);
}

}  // namespace

cl_int count_platforms(cl_uint& count) {
  char* const listed = std::getenv("OCL_ICD_FILENAMES");
  const std::string whole = listed != nullptr ? listed : "";
  const cl_int status = api.clGetPlatformIDs(0, nullptr, &count);
  if (listed != nullptr && whole != listed) std::ranges::copy(whole, listed);
  return status;
}

// PoCL's copies are done when they return, so a barrier is all that the wait needs.
std::string replace_wait_group_events(const PhysicalDevice& device, std::string_view source) {
  if (!is_pocl(device) || source.find("wait_group_events") == std::string_view::npos) {
    return {};
  }
  return "#undef wait_group_events\n"
         "#define wait_group_events(count, events) "
         "((void)(count), (void)(events), barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE))\n";
}

// Every image is the same struct to PoCL, so the functions of an `image1d_t` serve.
std::string alias_buffer_image_queries(const PhysicalDevice& device, std::string_view source) {
  if (!is_pocl(device, "3.") || source.find("image1d_buffer_t") == std::string_view::npos) {
    return {};
  }
  return R"(#define __KILN_ALIAS(name, symbol, access, suffix) \
  int __attribute__((overloadable)) name(access image1d_buffer_t) \
      __asm__("_Z" #symbol "14ocl_image1d_" #suffix);
#define __KILN_ALIASES(access, suffix) \
  __KILN_ALIAS(get_image_width, 19_cl_get_image_width, access, suffix) \
  __KILN_ALIAS(get_image_channel_order, 27_cl_get_image_channel_order, access, suffix) \
  __KILN_ALIAS(get_image_channel_data_type, 31_cl_get_image_channel_data_type, access, suffix)
__KILN_ALIASES(__read_only, ro)
__KILN_ALIASES(__write_only, wo)
#ifdef __opencl_c_read_write_images
__KILN_ALIASES(__read_write, rw)
#endif
)";
}

bool hides_images_from_1_2(const PhysicalDevice& device) {
  return is_pocl(device) && !is_pocl(device, "3.") && !device.features.empty();
}

std::string warn_of_variables(const PhysicalDevice& device, const backend::Binary& declared) {
  if (declared.variables.empty() || !is_pocl(device, "3.")) return {};
  return "warning: PoCL 3 lacks program-scope variables, so they may lose their values between "
         "launches; pass a buffer instead\n";
}

bool hides_variables(const PhysicalDevice& device, std::string_view ptx) {
  return device.nvidia &&
         (ptx.find("\n.global ") != ptx.npos || ptx.find("\t.global ") != ptx.npos ||
          ptx.find(".visible .global ") != ptx.npos);
}

bool misreads(const PhysicalDevice& device, const Parameter& reported, const Parameter& declared) {
  return is_pocl(device) && reported.type_name != declared.type_name &&
         (declared.kind == ParameterKind::image || declared.kind == ParameterKind::sampler);
}

bool cannot_describe(const PhysicalDevice& device, const backend::Binary& declared) {
  const auto takes_none = [](const auto& kernel) { return kernel.parameters.empty(); };
  return device.nvidia && std::ranges::any_of(declared.kernels, takes_none);
}

std::string debug_option(const PhysicalDevice& device) {
  if (device.nvidia) return "-nv-line-info ";
  return backend::is_oclgrind(device.info) ? "" : "-g ";
}

std::uint32_t max_group_size(const PhysicalDevice& device, cl_kernel kernel) {
  if (device.nvidia) return device.info.max_group_size;
  return query<std::size_t>(api.clGetKernelWorkGroupInfo, kernel, device.id,
                            CL_KERNEL_WORK_GROUP_SIZE);
}

std::uint64_t local_memory(const PhysicalDevice& device, cl_kernel kernel) {
  const auto bytes =
      query<cl_ulong>(api.clGetKernelWorkGroupInfo, kernel, device.id, CL_KERNEL_LOCAL_MEM_SIZE);
  return device.nvidia ? bytes - bytes % 16 : bytes;
}

void check_offset(const PhysicalDevice& device, const std::string& kernel,
                  const backend::Launch& launch) {
  if (!device.nvidia || std::ranges::max(launch.offset) <= INT32_MAX) return;
  plugin::refuse_launch(ErrorCode::unsupported, kernel,
                        "NVIDIA's OpenCL takes no global offset above 2^31 - 1; pass it as an "
                        "argument, or use the cuda backend");
}

void check_image_on_view(cl_int status) {
  if (status != CL_INVALID_MEM_OBJECT) return;
  throw Error(ErrorCode::unsupported,
              "this OpenCL driver puts an image only at the start of an allocation; copy the view "
              "into a buffer of its own");
}

void check_tables(std::string_view reflection_log, std::string_view ptx) {
  constexpr std::string_view mark = "padded: ";
  for (const std::string& line : backend::split(reflection_log, '\n')) {
    if (!line.starts_with(mark)) continue;
    const std::string name = line.substr(mark.size());
    // A function's own table has the function's name in front.
    for (const char* before : {" ", "$", "$_"}) {
      const std::size_t at = ptx.find(before + name + '[');
      if (at == ptx.npos || ptx.substr(ptx.find(']', at), 5) != "] = {") continue;
      throw Error(ErrorCode::build_failed,
                  "NVIDIA's OpenCL lays '" + name +
                      "' out wrongly, because it holds vectors of three lanes; give them four, or "
                      "use the cuda backend");
    }
  }
}

}  // namespace kiln::opencl::workaround
