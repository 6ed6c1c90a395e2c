#pragma once

#include <kiln/backend/interfaces.hpp>

#include "../device_info.hpp"

// Where OpenCL drivers depart from the specification. Each names the versions that were seen to,
// and applies to the others too.
namespace kiln::opencl::workaround {

/// NVIDIA 580 reports a kernel's illegal access with this status of its own.
inline constexpr cl_int nvidia_illegal_access = -9999;

/// Drivers count a fill's elements in 32 bits. NVIDIA 580 counts its offset so too, and then fills
/// the wrong place. So a fill goes through a sub-buffer for each window of this size.
inline constexpr std::uint64_t fill_window_bytes = 1U << 30;

/// `clGetPlatformIDs` for the count. CUDA 13.0's loader cuts `OCL_ICD_FILENAMES` at its first
/// colon, in place, and child processes then lose drivers.
cl_int count_platforms(cl_uint& count);

/// PoCL 6.0 lacks the `wait_group_events` of OpenCL C 1.2, and aborts the process at the launch.
/// Returns lines to put before `source`, which are empty unless it needs them.
std::string replace_wait_group_events(const PhysicalDevice& device, std::string_view source);

/// PoCL 3.1 lacks the queries of an `image1d_buffer_t`, with the same outcome. Returns lines as
/// above.
std::string alias_buffer_image_queries(const PhysicalDevice& device, std::string_view source);

/// PoCL 7.1 declares the image functions only in OpenCL C 3.0. PoCL 3.1 has them in 1.2.
bool hides_images_from_1_2(const PhysicalDevice& device);

/// PoCL 3.1 compiles program-scope variables as OpenCL C 2.0, with a copy in each form that it
/// makes of a kernel, and may change form between launches. Gives a line for the build log, or
/// nothing.
std::string warn_of_variables(const PhysicalDevice& device, const backend::Binary& declared);

/// NVIDIA 580 compiles program-scope variables as OpenCL C 3.0, but neither announces nor counts
/// them. Tells from a program's PTX whether it may have some.
bool hides_variables(const PhysicalDevice& device, std::string_view ptx);

/// PoCL knows an image or a sampler only by the name of its type, and passes garbage for one that
/// is behind a typedef.
bool misreads(const PhysicalDevice& device, const Parameter& reported, const Parameter& declared);

/// NVIDIA 580 writes PTX that it cannot parse, if it is asked for the argument information of a
/// program in which a kernel has no parameters.
bool cannot_describe(const PhysicalDevice& device, const backend::Binary& declared);

/// What keeps line numbers, with a space after it. NVIDIA 580 has an option of its own for `-g`;
/// Oclgrind 21.10 refuses that, and always keeps them.
std::string debug_option(const PhysicalDevice& device);

/// NVIDIA 580 reports 256 for every kernel, yet runs any group whose registers fit.
std::uint32_t max_group_size(const PhysicalDevice& device, cl_kernel kernel);

/// NVIDIA 580 counts a few bytes of its own among a kernel's local memory.
std::uint64_t local_memory(const PhysicalDevice& device, cl_kernel kernel);

/// NVIDIA 580 keeps 32 bits of a global offset, and says nothing. Throws for a larger one.
void check_offset(const PhysicalDevice& device, const std::string& kernel,
                  const backend::Launch& launch);

/// NVIDIA 580 writes a table of three-lane vectors without their padding. Throws if `ptx` holds
/// one that `reflection_log` names.
void check_tables(std::string_view reflection_log, std::string_view ptx);

/// PoCL 3.1 makes no image on a sub-buffer, and says only `CL_INVALID_MEM_OBJECT`. Throws for that.
void check_image_on_view(cl_int status);

/// NVIDIA 580 refuses to copy a valid box whose last row or slice, with its padding, would pass the
/// end of a buffer, and one between a buffer and a 1-D array of images.
inline bool refuses_box(const PhysicalDevice& device, cl_int status) {
  return device.nvidia && status == CL_INVALID_VALUE;
}

/// NVIDIA 580 crashes on a `constant` argument that is a sub-buffer, so it gets a copy.
inline bool copies_constant_views(const PhysicalDevice& device) { return device.nvidia; }

/// NVIDIA 580 takes the bytes of a write from ordinary memory at once, before an earlier read into
/// that memory has run. So such a read must block, however small.
inline bool reads_must_block(const PhysicalDevice& device) { return device.info.is_gpu(); }

}  // namespace kiln::opencl::workaround
