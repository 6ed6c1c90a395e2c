#pragma once

#include <kiln/backend/interfaces.hpp>

#include "api.hpp"
#include "binary.hpp"

namespace kiln::cuda {

class Program final : public backend::Program {
 public:
  Program(CUcontext context, const StoredBinary& stored);

  [[nodiscard]] const Owned<CUmodule>& module() const { return module_; }
  [[nodiscard]] const std::string& ptx() const { return ptx_; }

  std::unique_ptr<backend::Kernel> create_kernel(const backend::KernelInfo& info) override;

 private:
  std::string
      cubin_;  // Aligned, unlike the stored bytes, and alive for a driver that loads lazily.
  std::string ptx_;
  Owned<CUmodule> module_;
};

}  // namespace kiln::cuda
