#pragma once

#include <kiln/backend/interfaces.hpp>

#include "device.hpp"

namespace kiln::opencl {

class Queue final : public backend::Queue {
 public:
  Queue(Device& device, Unique<cl_command_queue> queue)
      : device_(device), queue_(std::move(queue)) {}

  void launch(const backend::Launch& launch) override;
  void write(backend::Buffer& to, std::uint64_t offset, const void* from,
             std::uint64_t bytes) override;
  void read(backend::Buffer& from, std::uint64_t offset, void* to, std::uint64_t bytes) override;
  void copy(backend::Buffer& from, std::uint64_t from_offset, backend::Buffer& to,
            std::uint64_t to_offset, std::uint64_t bytes) override;
  void fill(backend::Buffer& to, std::uint64_t offset, std::uint64_t bytes, std::uint32_t pattern,
            std::uint32_t width) override;
  bool transfer(const backend::Transfer& transfer) override;
  void finish() override;
  std::unique_ptr<backend::Event> mark() override;
  void wait(backend::Event& event) override;
  [[nodiscard]] backend::NativeHandle native_handle() const override;
  void flush() override;

 private:
  [[nodiscard]] bool write_blocks(const void* from, std::uint64_t bytes) const;
  [[nodiscard]] bool read_blocks(const void* to) const;
  void transfer_image(const backend::Transfer& transfer);
  /// Copies between an image and a buffer, and waits.
  void copy_through_host(const backend::Transfer& transfer);

  Device& device_;
  Unique<cl_command_queue> queue_;
};

}  // namespace kiln::opencl
