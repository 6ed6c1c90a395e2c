#pragma once

#include <kiln/backend/interfaces.hpp>
#include <mutex>

#include "program.hpp"

namespace kiln::opencl {

class Kernel final : public backend::Kernel {
 public:
  Kernel(const Program& program, const backend::KernelInfo& info);

  [[nodiscard]] std::uint32_t max_group_size() const override { return max_group_size_; }
  [[nodiscard]] std::string code() const override;
  /// The driver judges the sizes of values here, and its resources only at a launch.
  bool check_launch(const backend::Launch& launch) override;

  /// Thread-safe.
  void enqueue(cl_command_queue queue, const backend::Launch& launch);

 private:
  void set_argument(cl_uint index, std::size_t bytes, const void* value) const;
  [[nodiscard]] bool needs_sub_buffer(cl_uint index, const backend::Argument& argument) const;
  /// Memory that holds just the argument's bytes, for a launch that `queue` gets next.
  [[nodiscard]] Unique<cl_mem> view_for(cl_uint index, const backend::Argument& argument,
                                        cl_command_queue queue) const;
  [[noreturn]] void refuse_resources(const backend::Launch& launch, cl_int status) const;

  const Program& program_;
  std::string name_;
  std::string spaces_;  ///< The `KernelInfo::data`.
  Unique<cl_kernel> kernel_;
  std::uint32_t max_group_size_;
  std::mutex mutex_;  // A cl_kernel holds its arguments from the first one set until the enqueue.
};

}  // namespace kiln::opencl
