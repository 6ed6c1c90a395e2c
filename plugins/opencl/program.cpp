#include "program.hpp"

#include "compiler.hpp"
#include "kernel.hpp"

namespace kiln::opencl {

Program::Program(const Device& device, const StoredBinary& stored)
    : device_(device), binary_(stored.binary) {
  if (binary_.empty()) return;  // A program with no kernels.
  const std::size_t size = binary_.size();
  const auto* bytes = reinterpret_cast<const unsigned char*>(binary_.data());
  program_ = create("clCreateProgramWithBinary", api.clCreateProgramWithBinary, device.context(),
                    1U, &device.physical().id, &size, &bytes, nullptr);
  build_program(device, get(), std::string(stored.options));
}

std::unique_ptr<backend::Kernel> Program::create_kernel(const backend::KernelInfo& info) {
  return std::make_unique<Kernel>(*this, info);
}

}  // namespace kiln::opencl
