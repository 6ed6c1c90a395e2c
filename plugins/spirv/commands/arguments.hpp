#pragma once

#include <array>
#include <kiln/backend/interfaces.hpp>

#include "buffer.hpp"
#include "kernel.hpp"

// A launch's arguments in Vulkan's forms. What only Vulkan forbids is refused here, by exception.
namespace kiln::spirv {

/// Writes the kernel's argument block, and returns the bytes of shared memory to give the launch.
std::uint32_t pack_arguments(const Context& context, const Kernel& kernel,
                             const backend::Launch& launch, std::byte* block);

/// The buffers that a shader binds. They are pushed, so no set is ever updated while in use.
class Descriptors {
 public:
  Descriptors(Context& context, const Kernel& kernel, const backend::Launch& launch);
  Descriptors(const Descriptors&) = delete;
  Descriptors& operator=(const Descriptors&) = delete;

  void add(std::uint32_t binding, Place place, Location start, std::uint64_t bytes);
  void push(const Api& api, VkCommandBuffer commands, VkPipelineLayout layout) const;
  [[nodiscard]] bool has_uniforms() const { return has_uniforms_; }

 private:
  std::array<VkDescriptorBufferInfo, max_descriptors> buffers_;
  std::array<VkWriteDescriptorSet, max_descriptors> writes_;
  std::uint32_t count_ = 0;
  bool has_uniforms_ = false;
};

}  // namespace kiln::spirv
