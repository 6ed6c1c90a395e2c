#include "commands/arguments.hpp"

#include <fmt/format.h>

#include <cstring>
#include <kiln/backend/opencl_c.hpp>
#include <kiln/plugin/launch.hpp>

namespace kiln::spirv {
namespace {

// Each amount of shared memory is a pipeline of its own, so nearby amounts are made one.
constexpr std::uint64_t local_memory_step = 256;

[[noreturn]] void refuse_argument(ErrorCode code, const Kernel& kernel, std::size_t index,
                                  const std::string& why) {
  plugin::refuse_launch(code, kernel.name(),
                        fmt::format("the buffer for parameter {} ('{}') {}", index,
                                    kernel.parameters()[index].name, why));
}

/// How much of a buffer argument to bind.
std::uint64_t bound_bytes(const VkPhysicalDeviceLimits& limits, const Kernel& kernel,
                          std::size_t index, const backend::Argument& argument) {
  const Slot& slot = kernel.layout().slots[index];
  if (argument.bytes < slot.bytes) {
    refuse_argument(ErrorCode::invalid_argument, kernel, index,
                    fmt::format("has {} bytes, and the shader declares {}; pass a larger one",
                                argument.bytes, slot.bytes));
  }
  if (slot.place == Place::uniform_binding) {
    if (argument.offset % limits.minUniformBufferOffsetAlignment != 0) {
      refuse_argument(
          ErrorCode::invalid_argument, kernel, index,
          fmt::format("starts at byte {}; a uniform block must start at a multiple of {}",
                      argument.offset, limits.minUniformBufferOffsetAlignment));
    }
    if (slot.bytes > limits.maxUniformBufferRange) {
      refuse_argument(
          ErrorCode::unsupported, kernel, index,
          fmt::format("is a uniform block of more than {} bytes; make it a buffer block",
                      limits.maxUniformBufferRange));
    }
    return slot.bytes;
  }
  if (argument.bytes > limits.maxStorageBufferRange) {
    refuse_argument(ErrorCode::unsupported, kernel, index,
                    fmt::format("has {} bytes, and this device binds at most {}; pass a view, or "
                                "take it as a buffer_reference among the push constants",
                                argument.bytes, limits.maxStorageBufferRange));
  }
  return argument.bytes;
}

}  // namespace

std::uint32_t pack_arguments(const Context& context, const Kernel& kernel,
                             const backend::Launch& launch, std::byte* block) {
  const KernelLayout& layout = kernel.layout();
  std::memset(block, 0, layout.block_size);
  backend::LocalLayout local(kernel.local_memory());
  for (std::size_t index = 0; index < launch.argument_count; ++index) {
    const backend::Argument& argument = launch.arguments[index];
    const Slot& slot = layout.slots[index];
    if (slot.place != Place::block) continue;
    std::byte* to = block + slot.position;
    if (argument.kind == KILN_ABI_PARAMETER_VALUE) {
      std::memcpy(to, argument.value, std::min<std::uint64_t>(argument.bytes, slot.bytes));
    } else if (argument.kind == KILN_ABI_PARAMETER_LOCAL) {
      const std::uint32_t start = local.add(argument.bytes);
      std::memcpy(to, &start, sizeof start);
    } else if (argument.buffer != nullptr) {
      const VkDeviceAddress address =
          backend::from_handle<Buffer>(argument.buffer).address() + argument.offset;
      std::memcpy(to, &address, sizeof address);
    }
  }

  const std::uint64_t limit = context.limits().maxComputeSharedMemorySize;
  const std::uint64_t step =
      local.size() == kernel.local_memory() ? backend::local_alignment : local_memory_step;
  return std::clamp(backend::align_up(local.size(), step), backend::local_alignment, limit);
}

Descriptors::Descriptors(Context& context, const Kernel& kernel, const backend::Launch& launch) {
  for (std::size_t index = 0; index < launch.argument_count; ++index) {
    const backend::Argument& argument = launch.arguments[index];
    const Slot& slot = kernel.layout().slots[index];
    if (slot.place == Place::block) continue;
    const std::uint64_t bytes = bound_bytes(context.limits(), kernel, index, argument);
    if (argument.buffer == nullptr) {
      add(slot.position, slot.place, location_in(context.placeholder()), 1);
    } else {
      add(slot.position, slot.place,
          location_in(backend::from_handle<Buffer>(argument.buffer), argument.offset), bytes);
    }
  }
}

void Descriptors::add(std::uint32_t binding, Place place, Location start, std::uint64_t bytes) {
  buffers_[count_] = {start.buffer, start.offset, bytes};
  writes_[count_] = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                     .dstBinding = binding,
                     .descriptorCount = 1,
                     .descriptorType = descriptor_type(place),
                     .pBufferInfo = &buffers_[count_]};
  ++count_;
  has_uniforms_ |= place == Place::uniform_binding;
}

void Descriptors::push(const Api& api, VkCommandBuffer commands, VkPipelineLayout layout) const {
  if (count_ == 0) return;
  api.vkCmdPushDescriptorSetKHR(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout, 0, count_,
                                writes_.data());
}

}  // namespace kiln::spirv
