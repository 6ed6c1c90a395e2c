#pragma once

#include <functional>
#include <kiln/backend/interfaces.hpp>
#include <mutex>
#include <vector>

#include "program.hpp"

namespace kiln::cuda {

/// The `KernelInfo::data` of a kernel that follows kiln-clc's calling convention.
inline constexpr std::string_view from_opencl_c = "opencl-c";

/// A queue's room for the parameters of one launch, so that launching allocates nothing.
struct LaunchParameters {
  std::vector<const void*> pointers = std::vector<const void*>(256);
  std::vector<std::uint64_t> addresses = std::vector<std::uint64_t>(256);
};

class Kernel final : public backend::Kernel {
 public:
  Kernel(const Program& program, const backend::KernelInfo& info);

  [[nodiscard]] std::uint32_t max_group_size() const override { return max_group_size_; }
  [[nodiscard]] std::string code() const override { return program_.ptx(); }
  bool check_launch(const backend::Launch& launch) override;
  [[nodiscard]] const Program& program() const { return program_; }

  /// Thread-safe.
  void enqueue(CUstream stream, const backend::Launch& launch, LaunchParameters& parameters);
  /// Gives `add` each node that the launch needs in a graph. A node is valid during that call.
  void describe_nodes(const backend::Launch& launch, LaunchParameters& parameters,
                      const std::function<void(const CUDA_KERNEL_NODE_PARAMS&)>& add);

 private:
  /// Checks the launch, and calls `issue(groups, shared_bytes, arguments)` for each of its grids.
  template <class Issue>
  void for_each_grid(const backend::Launch& launch, LaunchParameters& parameters,
                     const Issue& issue);
  [[nodiscard]] int attribute(CUfunction_attribute which) const;
  /// Returns the bytes of dynamic shared memory.
  std::uint64_t set_parameters(const backend::Launch& launch, LaunchParameters& parameters) const;
  /// The texture or surface object that a kernel in CUDA C++ or PTX takes for an image.
  [[nodiscard]] std::uint64_t image_handle(const backend::Argument& argument,
                                           std::uint32_t index) const;
  void check_native_launch(const backend::Launch& launch) const;
  void allow_shared_memory(std::uint64_t bytes);

  const Program& program_;
  std::string name_;
  CUfunction function_ = nullptr;
  bool opencl_c_;
  std::uint32_t max_group_size_ = 0;
  std::uint64_t own_dynamic_bytes_ = 0;

  std::mutex mutex_;
  std::uint64_t allowed_dynamic_bytes_ = 0;
};

}  // namespace kiln::cuda
