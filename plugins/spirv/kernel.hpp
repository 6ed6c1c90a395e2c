#pragma once

#include <atomic>
#include <kiln/backend/interfaces.hpp>
#include <mutex>

#include "format/binary.hpp"
#include "vulkan/pipeline.hpp"

namespace kiln::spirv {

class Program;

class Kernel final : public backend::Kernel {
 public:
  Kernel(Context& context, const Program& program, const backend::KernelInfo& info);

  [[nodiscard]] std::uint32_t max_group_size() const override {
    return context_.limits().maxComputeWorkGroupInvocations;
  }
  [[nodiscard]] std::string code() const override;
  bool check_launch(const backend::Launch& launch) override;

  [[nodiscard]] const std::string& name() const { return info_.name; }
  [[nodiscard]] const std::vector<Parameter>& parameters() const { return info_.parameters; }
  [[nodiscard]] const KernelLayout& layout() const { return layout_; }
  [[nodiscard]] const Program& program() const { return program_; }
  /// Bytes of shared memory that the kernel declares.
  [[nodiscard]] std::uint64_t local_memory() const { return info_.local_memory; }

  /// Created on first use. Thread-safe, and takes no lock after that.
  const Pipeline& pipeline(const Shape& shape) {
    const Compiled* found = find(shape);
    return (found != nullptr ? found : compile(shape))->pipeline;
  }

 private:
  struct Compiled {
    Shape shape;
    Pipeline pipeline;
    const Compiled* next;
  };

  [[nodiscard]] const Compiled* find(const Shape& shape) const {
    const Compiled* compiled = newest_.load(std::memory_order_acquire);
    while (compiled != nullptr && compiled->shape != shape) compiled = compiled->next;
    return compiled;
  }
  const Compiled* compile(const Shape& shape);
  [[nodiscard]] bool images_match_parameters() const;
  void check_descriptors();
  void check_group(const Shape& shape) const;

  Context& context_;
  const Program& program_;
  backend::KernelInfo info_;
  KernelLayout layout_;

  std::mutex mutex_;
  std::deque<Compiled> compiled_;
  std::atomic<const Compiled*> newest_ = nullptr;
};

}  // namespace kiln::spirv
