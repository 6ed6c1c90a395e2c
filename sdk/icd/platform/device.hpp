#pragma once

#include <kiln/device.hpp>
#include <mutex>

#include "frame/object.hpp"
#include "platform/names.hpp"

namespace kiln::icd {

/// A device of the platform. It lives as long as the process.
class Device final : public Handled<Device, cl_device_id, Kind::device> {
 public:
  Device(DeviceInfo info, bool as_gpu);

  [[nodiscard]] const DeviceInfo& info() const { return info_; }
  /// Opens the device on the first call.
  [[nodiscard]] const kiln::Device& native() const;
  [[nodiscard]] cl_device_type type() const { return type_; }
  /// Whether it has `cl_nv_device_attribute_query`, which programs take to mean that it runs PTX.
  [[nodiscard]] bool is_cuda() const { return info_.accepts(language::ptx); }
  /// `CL_DEVICE_IMAGE_SUPPORT`.
  [[nodiscard]] bool has_images() const;
  [[nodiscard]] bool has_read_write_images() const;
  /// As the queries give it. OpenCL has one limit for several shapes, where CUDA's differ.
  [[nodiscard]] Size3 largest_image(ImageShape shape) const;
  /// `CL_DEVICE_MEM_BASE_ADDR_ALIGN`, in bytes.
  [[nodiscard]] std::size_t alignment() const;
  /// Where a sub-buffer may start. Only an image on it may need `alignment()`, and programs that
  /// were written for NVIDIA's driver do not keep to that.
  [[nodiscard]] std::size_t sub_buffer_alignment() const;
  /// The extensions, and the features of OpenCL C. They agree with the compiler's macros.
  [[nodiscard]] Names extensions() const;
  [[nodiscard]] Names features() const;

 private:
  DeviceInfo info_;
  cl_device_type type_;
  mutable std::atomic<bool> is_open_ = false;
  mutable std::mutex opening_;
  mutable kiln::Device native_;
};

}  // namespace kiln::icd
