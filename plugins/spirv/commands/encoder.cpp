#include "commands/encoder.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstring>
#include <kiln/plugin/launch.hpp>

#include "commands/arguments.hpp"
#include "program.hpp"
#include "vulkan/driver_faults.hpp"

namespace kiln::spirv {
namespace {

using workaround::largest_transfer;

constexpr std::uint64_t least_kernel_copy = 1 << 20;
constexpr std::uint64_t copy_vector_bytes = 16;
constexpr std::uint64_t copy_group_bytes = 256 * copy_vector_bytes;

using PushConstants = std::array<std::byte, max_push_constants>;

template <class Value>
void put(PushConstants& push, std::uint32_t offset, const Value& value) {
  std::memcpy(&push[offset], &value, sizeof value);
}

VkAccessFlags access_at(VkPipelineStageFlags stages, VkAccessFlags compute,
                        VkAccessFlags transfer) {
  return ((stages & VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT) != 0 ? compute : 0) |
         ((stages & VK_PIPELINE_STAGE_TRANSFER_BIT) != 0 ? transfer : 0);
}

ShaderGrid shader_grid(const backend::GridArguments& grid) {
  ShaderGrid place{.first_group = grid.first_group, .groups = grid.groups};
  std::ranges::copy(grid.first_id, place.first_id.begin());
  return place;
}

/// Whether a shader's launch exceeds `limit`. Throws if it is one that a shader cannot have.
bool must_split(const Kernel& kernel, const backend::Launch& launch,
                const plugin::GroupCounts& limit) {
  const auto refuse = [&](const std::string& why) {
    plugin::refuse_launch(ErrorCode::unsupported, kernel.name(), why);
  };
  plugin::check_no_offset(kernel.name(), launch);
  bool split = false;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (launch.global[axis] - 1 > UINT32_MAX) refuse("a shader's IDs have 32 bits; use more axes");
    split |= launch.global[axis] > std::uint64_t{limit[axis]} * launch.group[axis];
  }
  if (split && kernel.layout().split_module == absent) {
    refuse(
        fmt::format("the device runs at most {} groups, and this shader cannot be run in parts; "
                    "use larger groups or several launches",
                    fmt::join(limit, " x ")));
  }
  return split;
}

}  // namespace

void rehearse_launch(Context& context, Kernel& kernel, const backend::Launch& launch) {
  const KernelLayout& layout = kernel.layout();
  const bool is_shader = layout.convention == Convention::shader;
  const bool split =
      is_shader &&
      must_split(kernel, launch, std::to_array(context.limits().maxComputeWorkGroupCount));
  std::vector<std::byte> block(std::max<std::size_t>(layout.block_size, 1));
  const std::uint32_t local_memory = pack_arguments(context, kernel, launch, block.data());
  if (is_shader || !layout.images.empty()) Descriptors(context).gather(kernel, launch);
  kernel.pipeline({std::to_array(launch.group), is_shader ? 0 : local_memory, split});
}

CommandBuffer::CommandBuffer(const Api& api, std::uint32_t queue_family) : api_(&api) {
  const VkCommandPoolCreateInfo pool{.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                     .queueFamilyIndex = queue_family};
  pool_ = KILN_VULKAN_CREATE(api, CommandPool, pool);
  const VkCommandBufferAllocateInfo info{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr,
                                         pool_.get(), VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
  check(api.vkAllocateCommandBuffers(api.device, &info, &handle_), "vkAllocateCommandBuffers");
}

VkCommandBuffer CommandBuffer::begin(VkCommandBufferUsageFlags usage) {
  check(api_->vkResetCommandPool(api_->device, pool_.get(), 0), "vkResetCommandPool");
  const VkCommandBufferBeginInfo info{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, nullptr, usage};
  check(api_->vkBeginCommandBuffer(handle_, &info), "vkBeginCommandBuffer");
  return handle_;
}

Encoder::Encoder(Context& context)
    : context_(context),
      api_(context.api),
      grid_limit_(std::to_array(context.limits().maxComputeWorkGroupCount)),
      descriptors_(context) {}

VkCommandBuffer Encoder::after_barrier(VkPipelineStageFlags stages, bool reads_uniforms) {
  // Each barrier need name only the command before it, since the barriers form a chain.
  const VkMemoryBarrier barrier{
      .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
      .srcAccessMask =
          access_at(last_stages_, VK_ACCESS_SHADER_WRITE_BIT, VK_ACCESS_TRANSFER_WRITE_BIT),
      .dstAccessMask = stages == VK_PIPELINE_STAGE_HOST_BIT
                           ? VkAccessFlags{VK_ACCESS_HOST_READ_BIT}
                           : access_at(stages,
                                       VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT |
                                           (reads_uniforms ? VK_ACCESS_UNIFORM_READ_BIT : 0),
                                       VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_TRANSFER_WRITE_BIT)};
  api_.vkCmdPipelineBarrier(commands(), last_stages_, stages, 0, 1, &barrier, 0, nullptr, 0,
                            nullptr);
  if (stages != VK_PIPELINE_STAGE_HOST_BIT) {
    last_stages_ = stages;
    is_marked_ = false;
  }
  return commands_;
}

void Encoder::close() {
  bound_ = VK_NULL_HANDLE;
  check(api_.vkEndCommandBuffer(std::exchange(commands_, VK_NULL_HANDLE)), "vkEndCommandBuffer");
}

void Encoder::bind(const Pipeline& pipeline) {
  if (bound_ == pipeline.handle()) return;
  bound_ = pipeline.handle();
  api_.vkCmdBindPipeline(commands_, VK_PIPELINE_BIND_POINT_COMPUTE, bound_);
}

void Encoder::bind_descriptors(const Pipeline& pipeline) {
  if (std::shared_ptr<const void> pool = descriptors_.bind(commands_, pipeline)) {
    hold(std::move(pool));
  }
}

LoopWatch& Encoder::loop_watch() {
  if (!watch_) watch_ = std::make_unique<LoopWatch>(context_);
  return *watch_;
}

void Encoder::launch(const backend::Launch& launch) {
  auto& kernel = backend::from_handle<Kernel>(launch.kernel);
  if (kernel.layout().convention == Convention::shader) {
    launch_shader(kernel, launch);
  } else {
    launch_opencl_c(kernel, launch);
  }
  if (context_.cuts_loops) loop_watch().add(launch);
  encoded(launch.global[0] * launch.global[1] * launch.global[2]);
}

void Encoder::launch_opencl_c(Kernel& kernel, const backend::Launch& launch) {
  const KernelLayout& layout = kernel.layout();
  const bool indirect = layout.convention == Convention::opencl_c_indirect;
  if (indirect) large_block_.resize(layout.block_size);
  PushConstants push;
  std::byte* arguments = indirect ? large_block_.data() : &push[backend::glsl_arguments_offset];
  const std::uint32_t local_memory = pack_arguments(context_, kernel, launch, arguments);
  if (!layout.images.empty()) descriptors_.gather(kernel, launch);
  const Pipeline& pipeline = kernel.pipeline({std::to_array(launch.group), local_memory, false});
  if (layout.channel != absent) {
    const VkDeviceAddress channel = channel_for(kernel.program());
    std::memcpy(arguments + layout.channel, &channel, sizeof channel);
  }
  const VkDeviceAddress status =
      context_.cuts_loops ? loop_watch().words().address() + loop_watch().next_offset() : 0;
  put(push, backend::glsl_status_offset, status);
  put(push, backend::glsl_constants_offset, kernel.program().constants());
  if (indirect) {
    const Buffer& block = argument_buffer(layout.block_size);
    write_inline(location_in(block), large_block_.data(), layout.block_size);
    put(push, backend::glsl_arguments_offset, block.address());
  }

  after_barrier(compute_stage);
  bind(pipeline);
  if (!layout.images.empty()) bind_descriptors(pipeline);
  plugin::split_grid(launch, grid_limit_, [&](const auto& grid, const auto& groups) {
    put(push, 0, grid);
    api_.vkCmdPushConstants(commands_, pipeline.layout(), VK_SHADER_STAGE_COMPUTE_BIT, 0,
                            layout.push_constant_size(), push.data());
    api_.vkCmdDispatch(commands_, groups[0], groups[1], groups[2]);
  });
}

void Encoder::launch_shader(Kernel& kernel, const backend::Launch& launch) {
  const KernelLayout& layout = kernel.layout();
  const bool split = must_split(kernel, launch, grid_limit_);
  PushConstants push;
  pack_arguments(context_, kernel, launch, push.data());
  descriptors_.gather(kernel, launch);
  const Pipeline& pipeline = kernel.pipeline({std::to_array(launch.group), 0, split});
  const Buffer* place = split ? &argument_buffer(sizeof(ShaderGrid)) : nullptr;
  if (split) {
    descriptors_.add(layout.grid_binding, Place::uniform_binding, location_in(*place),
                     sizeof(ShaderGrid));
  }

  if (context_.cuts_loops && layout.status_binding != absent) {
    LoopWatch& watch = loop_watch();
    descriptors_.add(layout.status_binding, Place::storage_binding,
                     location_in(watch.words(), watch.next_offset()), LoopWatch::status_bytes);
  }

  commands();
  bind(pipeline);
  bind_descriptors(pipeline);
  if (layout.block_size != 0) {
    api_.vkCmdPushConstants(commands_, pipeline.layout(), VK_SHADER_STAGE_COMPUTE_BIT, 0,
                            layout.block_size, push.data());
  }
  plugin::split_grid(launch, grid_limit_, [&](const auto& grid, const auto& groups) {
    if (split) {
      const ShaderGrid part = shader_grid(grid);
      write_inline(location_in(*place), &part, sizeof part);
    }
    api_.vkCmdDispatch(after_barrier(compute_stage, descriptors_.has_uniforms()), groups[0],
                       groups[1], groups[2]);
  });
}

void Encoder::copy(backend::Buffer& from, std::uint64_t from_offset, backend::Buffer& to,
                   std::uint64_t to_offset, std::uint64_t bytes) {
  note({{Access::Kind::read, from, from_offset, bytes},
        {Access::Kind::replace, to, to_offset, bytes}});
  std::uint64_t done = 0;
  if (workaround::copies_by_kernel(context_.physical.target.driver) && bytes >= least_kernel_copy &&
      (from_offset | to_offset) % copy_vector_bytes == 0) {
    done = copy_by_kernel(static_cast<Buffer&>(from).address() + from_offset,
                          static_cast<Buffer&>(to).address() + to_offset, bytes);
  }
  if (done < bytes) {
    encode(
        {location_in(from, from_offset + done), location_in(to, to_offset + done), bytes - done});
  }
  encoded(bytes / 4);
}

std::uint64_t Encoder::copy_by_kernel(VkDeviceAddress from, VkDeviceAddress to,
                                      std::uint64_t bytes) {
  const Pipeline& pipeline = context_.copy_kernel();
  after_barrier(compute_stage);
  bind(pipeline);
  std::uint64_t done = 0;
  while (bytes - done >= copy_group_bytes) {
    const std::uint32_t groups = std::min<std::uint64_t>(
        std::min(bytes - done, largest_transfer) / copy_group_bytes, grid_limit_[0]);
    const std::array ends{from + done, to + done};
    api_.vkCmdPushConstants(commands_, pipeline.layout(), VK_SHADER_STAGE_COMPUTE_BIT, 0,
                            sizeof ends, ends.data());
    api_.vkCmdDispatch(commands_, groups, 1, 1);
    done += groups * copy_group_bytes;
  }
  return done;
}

bool Encoder::transfer(const backend::Transfer& transfer) {
  note({Access::reading(transfer), Access::writing(transfer)});
  const Box box(transfer);
  encode(box);
  encoded(box.bytes() / 4);
  return true;
}

void Encoder::fill(backend::Buffer& to, std::uint64_t offset, std::uint64_t bytes,
                   std::uint32_t pattern, std::uint32_t width) {
  note({{Access::Kind::replace, to, offset, bytes}});
  if (width == 1) pattern = (pattern & 0xff) * 0x01010101U;
  if (width == 2) pattern = (pattern & 0xffff) * 0x00010001U;
  // Vulkan fills only whole words. The bytes at either end are copied in.
  const std::uint64_t end = offset + bytes;
  const std::uint64_t words_start = std::min(backend::align_up(offset, 4), end);
  const std::uint64_t words_end = std::max(end / 4 * 4, words_start);
  std::vector<VkBufferCopy> ends;
  const auto copy_in = [&](std::uint64_t at) {
    ends.push_back({pattern >> at % 4 * 8 & 0xff, at, 1});
  };
  for (std::uint64_t at = offset; at < words_start; ++at) copy_in(at);
  for (std::uint64_t at = words_end; at < end; ++at) copy_in(at);

  VkBuffer buffer = location_in(to).buffer;
  after_barrier(transfer_stage);
  if (!ends.empty()) {
    api_.vkCmdCopyBuffer(commands_, context_.byte_values().handle(), buffer, ends.size(),
                         ends.data());
  }
  for (std::uint64_t at = words_start; at < words_end; at += largest_transfer) {
    api_.vkCmdFillBuffer(commands_, buffer, at, std::min(largest_transfer, words_end - at),
                         pattern);
  }
  encoded(bytes / 4);
}

void Encoder::write_inline(Location to, const void* from, std::uint64_t bytes) {
  api_.vkCmdUpdateBuffer(after_barrier(transfer_stage), to.buffer, to.offset, bytes, from);
}

}  // namespace kiln::spirv
