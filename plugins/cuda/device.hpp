#pragma once

#include <kiln/backend/interfaces.hpp>

#include "api.hpp"

namespace kiln::cuda {

class Device final : public backend::Device {
 public:
  /// Without a foreign context, uses the primary one, which the CUDA runtime and its libraries
  /// share.
  Device(CUdevice device, CUcontext foreign);
  ~Device() override;

  [[nodiscard]] CUcontext context() const { return context_; }

  std::unique_ptr<backend::Buffer> allocate(std::uint64_t bytes) override;
  std::unique_ptr<backend::Queue> create_queue() override;
  std::unique_ptr<backend::Program> load(std::string_view binary) override;
  std::unique_ptr<backend::Queue> begin_recording() override;
  [[nodiscard]] bool records_pinned_transfers() const override { return true; }
  void* allocate_host(std::uint64_t bytes) override;
  void free_host(void* memory) override;
  [[nodiscard]] std::optional<bool> wants_staging(const void* memory,
                                                  std::uint64_t bytes) const override;

  [[nodiscard]] bool has_fp16() const override { return true; }
  [[nodiscard]] bool has_image_handles() const override { return true; }
  [[nodiscard]] std::optional<std::uint64_t> fact(DeviceFact which) const override;
  [[nodiscard]] ImageSupport image_support(ImageShape shape) const override;
  std::unique_ptr<backend::Image> create_image(const backend::ImageInfo& wanted) override;

  [[nodiscard]] backend::NativeHandle native_device() const override { return device_; }
  [[nodiscard]] backend::NativeHandle native_context() const override;
  std::unique_ptr<backend::Buffer> wrap_buffer(std::uint64_t handle, std::uint64_t bytes) override;
  std::unique_ptr<backend::Queue> wrap_queue(std::uint64_t handle) override;

 private:
  CUdevice device_;
  CUcontext context_;
  bool primary_;
};

}  // namespace kiln::cuda
