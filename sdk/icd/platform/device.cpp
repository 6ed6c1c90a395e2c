#include "platform/device.hpp"

#include <algorithm>

namespace kiln::icd {
namespace {

cl_device_type reported_type(const DeviceInfo& info, bool as_gpu) {
  if (info.is_gpu() || as_gpu) return CL_DEVICE_TYPE_GPU;
  return info.type == DeviceType::cpu ? CL_DEVICE_TYPE_CPU : CL_DEVICE_TYPE_ACCELERATOR;
}

using OfferedNames = std::initializer_list<std::pair<std::string_view, bool>>;

Names those_present(OfferedNames rows, cl_version version) {
  Names names;
  for (const auto& [name, present] : rows) {
    if (present) names.push_back(versioned(name, version));
  }
  return names;
}

}  // namespace

Device::Device(DeviceInfo info, bool as_gpu)
    : info_(std::move(info)), type_(reported_type(info_, as_gpu)) {}

const kiln::Device& Device::native() const {
  if (!is_open_.load(std::memory_order_acquire)) [[unlikely]] {
    const std::scoped_lock lock(opening_);
    if (!native_) native_ = open_device(info_.selector);
    is_open_.store(true, std::memory_order_release);
  }
  return native_;
}

bool Device::has_images() const { return !native().image_support().formats.empty(); }

bool Device::has_read_write_images() const {
  return std::ranges::any_of(native().image_support().formats, [](const SupportedFormat& format) {
    return format.allows(ImageAccess::read_write);
  });
}

Size3 Device::largest_image(ImageShape shape) const {
  using enum ImageShape;
  if (!has_images()) return {};
  if (shape == image1d_buffer || shape == image3d) return native().image_support(shape).max_size;
  const auto most = [&](ImageShape of, std::size_t axis) {
    return native().image_support(of).max_size.at(axis);
  };
  const std::uint64_t width = std::min(
      {most(image1d, 0), most(image1d_array, 0), most(image2d, 0), most(image2d_array, 0)});
  const std::uint64_t height = std::min(most(image2d, 1), most(image2d_array, 1));
  const std::uint64_t layers = std::min(most(image1d_array, 1), most(image2d_array, 2));
  if (shape == image1d) return {width, 1, 1};
  if (shape == image1d_array) return {width, layers, 1};
  return {width, height, shape == image2d_array ? layers : 1};
}

std::size_t Device::alignment() const {
  return std::max(sub_buffer_alignment(),
                  native().image_support(ImageShape::image1d_buffer).buffer_alignment);
}

std::size_t Device::sub_buffer_alignment() const {
  return std::max<std::size_t>(sizeof(cl_long16), info_.view_alignment);
}

Names Device::extensions() const {
  const bool sub_groups = info_.sub_group_size != 0;
  const bool ballots = native().fact(DeviceFact::sub_group_ballots) == 1U;
  const OfferedNames rows{
      {"cl_khr_icd", true},
      {"cl_khr_create_command_queue", true},
      {"cl_khr_device_uuid", !info_.uuid.empty()},
      {"cl_khr_pci_bus_info", native().fact(DeviceFact::pci_address).has_value()},
      {"cl_khr_byte_addressable_store", true},
      {"cl_khr_global_int32_base_atomics", true},
      {"cl_khr_global_int32_extended_atomics", true},
      {"cl_khr_local_int32_base_atomics", true},
      {"cl_khr_local_int32_extended_atomics", true},
      {"cl_khr_int64_base_atomics", info_.int64_atomics},
      {"cl_khr_int64_extended_atomics", info_.int64_atomics},
      {"cl_khr_extended_bit_ops", true},
      {"cl_khr_integer_dot_product", true},
      {"cl_khr_fp16", native().fp16()},
      {"cl_khr_fp64", info_.fp64},
      {"cl_khr_3d_image_writes", has_images()},
      {"cl_khr_subgroups", sub_groups},
      {"cl_khr_subgroup_shuffle", sub_groups},
      {"cl_khr_subgroup_shuffle_relative", sub_groups},
      {"cl_khr_subgroup_ballot", ballots},
      {"cl_khr_subgroup_non_uniform_vote", ballots},
      {"cl_nv_device_attribute_query", is_cuda()},
  };
  return those_present(rows, CL_MAKE_VERSION(1, 0, 0));
}

Names Device::features() const {
  const OfferedNames rows{
      {"__opencl_c_3d_image_writes", has_images()},
      {"__opencl_c_atomic_order_acq_rel", true},
      {"__opencl_c_atomic_order_seq_cst", true},
      {"__opencl_c_atomic_scope_device", true},
      {"__opencl_c_fp64", info_.fp64},
      {"__opencl_c_generic_address_space", true},
      {"__opencl_c_images", has_images()},
      {"__opencl_c_int64", true},
      {"__opencl_c_integer_dot_product_input_4x8bit", true},
      {"__opencl_c_integer_dot_product_input_4x8bit_packed", true},
      {"__opencl_c_program_scope_global_variables", true},
      {"__opencl_c_read_write_images", has_read_write_images()},
      {"__opencl_c_subgroups", info_.sub_group_size != 0},
      {"__opencl_c_work_group_collective_functions", true},
  };
  return those_present(rows, CL_MAKE_VERSION(3, 0, 0));
}

}  // namespace kiln::icd
