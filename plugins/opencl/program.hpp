#pragma once

#include <kiln/backend/interfaces.hpp>

#include "binary.hpp"
#include "device.hpp"

namespace kiln::opencl {

class Program final : public backend::Program {
 public:
  Program(const Device& device, const StoredBinary& stored);

  [[nodiscard]] const Device& device() const { return device_; }
  [[nodiscard]] cl_program get() const { return program_.get(); }
  [[nodiscard]] const std::string& binary() const { return binary_; }

  std::unique_ptr<backend::Kernel> create_kernel(const backend::KernelInfo& info) override;

 private:
  const Device& device_;
  std::string binary_;
  Unique<cl_program> program_;
};

}  // namespace kiln::opencl
