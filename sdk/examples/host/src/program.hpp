#pragma once

#include <kiln/backend/interfaces.hpp>

#include "kernel_table.hpp"

namespace host {

inline constexpr std::uint32_t group_limit = 1024;

class Kernel : public kiln::backend::Kernel {
 public:
  explicit Kernel(const KernelRow& described) : row(described) {}
  [[nodiscard]] std::uint32_t max_group_size() const override { return group_limit; }

  const KernelRow& row;
};

/// A loaded shared object.
class Program : public kiln::backend::Program {
 public:
  explicit Program(std::string_view binary);

  [[nodiscard]] const KernelRow* first_kernel() const { return kernels_; }
  std::unique_ptr<kiln::backend::Kernel> create_kernel(
      const kiln::backend::KernelInfo& info) override;

 private:
  std::unique_ptr<void, int (*)(void*)> library_;
  const KernelRow* kernels_ = nullptr;
};

}  // namespace host
