#pragma once

#include <kiln/backend/interfaces.hpp>
#include <kiln/plugin/grid.hpp>
#include <vector>

#include "buffer.hpp"
#include "commands/box.hpp"
#include "commands/descriptors.hpp"
#include "commands/loop_watch.hpp"
#include "kernel.hpp"

namespace kiln::spirv {

/// One command buffer, with a pool of its own so that it needs no lock.
class CommandBuffer {
 public:
  CommandBuffer(const Api& api, std::uint32_t queue_family);

  /// Forgets what it held, and starts recording.
  VkCommandBuffer begin(VkCommandBufferUsageFlags usage);
  [[nodiscard]] VkCommandBuffer handle() const { return handle_; }

 private:
  const Api* api_;

  Owned<VkCommandPool> pool_;
  VkCommandBuffer handle_ = VK_NULL_HANDLE;
};

/// Throws what `Encoder::launch` would, and writes no command. Thread-safe.
void rehearse_launch(Context& context, Kernel& kernel, const backend::Launch& launch);

/// What queues and recordings share: writes commands into a command buffer, each behind a barrier
/// that shows it the writes of all before it.
class Encoder : public backend::Queue {
 public:
  void launch(const backend::Launch& launch) final;
  void copy(backend::Buffer& from, std::uint64_t from_offset, backend::Buffer& to,
            std::uint64_t to_offset, std::uint64_t bytes) final;
  void fill(backend::Buffer& to, std::uint64_t offset, std::uint64_t bytes, std::uint32_t pattern,
            std::uint32_t width) final;
  /// Of a box that has no side on the host.
  bool transfer(const backend::Transfer& transfer) override;

 protected:
  static constexpr VkPipelineStageFlags compute_stage = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT;
  static constexpr VkPipelineStageFlags transfer_stage = VK_PIPELINE_STAGE_TRANSFER_BIT;
  static constexpr VkPipelineStageFlags both_stages = compute_stage | transfer_stage;

  /// A command of this size starts at once on an idle queue, so that it overlaps the host's work.
  static constexpr std::uint64_t large_command = 1 << 20;

  explicit Encoder(Context& context);

  /// Begins a command buffer.
  virtual VkCommandBuffer open() = 0;
  /// Device memory that is the next launch's alone while it runs.
  virtual const Buffer& argument_buffer(std::uint64_t bytes) = 0;
  /// The address of the `Channel` for the next launch, which is of that program.
  virtual VkDeviceAddress channel_for(const Program& program) = 0;
  /// Keeps an object for as long as the commands so far may run.
  virtual void hold(std::shared_ptr<const void> object) = 0;
  /// Follows each whole command. `size` is its work-items, or the words that it writes.
  virtual void encoded(std::uint64_t size) = 0;

  [[nodiscard]] bool is_open() const { return commands_ != VK_NULL_HANDLE; }
  VkCommandBuffer commands() { return is_open() ? commands_ : commands_ = open(); }
  /// The command buffer, ready for a command at `stages`.
  VkCommandBuffer after_barrier(VkPipelineStageFlags stages, bool reads_uniforms = false);
  /// Ends the command buffer.
  void close();
  /// Gives up the watch of the commands so far; null if there is none.
  std::unique_ptr<LoopWatch> take_watch() { return std::move(watch_); }

  /// Tells the watch what a transfer does. Call it before writing the transfer's commands.
  void note(std::initializer_list<Access> transfer) {
    if (context_.cuts_loops) loop_watch().add(transfer);
  }

  void encode(const Box& box) { box.encode(api_, after_barrier(transfer_stage)); }
  /// Offset and size are multiples of 4, and the size is at most `max_inline_bytes`.
  void write_inline(Location to, const void* from, std::uint64_t bytes);
  /// Says that a recording runs before the next command.
  void follow_recording() {
    last_stages_ = both_stages;
    is_marked_ = false;
  }

  Context& context_;
  const Api& api_;
  bool is_marked_ = true;  ///< Whether no command has come since the last event.

 private:
  void launch_opencl_c(Kernel& kernel, const backend::Launch& launch);
  void launch_shader(Kernel& kernel, const backend::Launch& launch);
  /// Copies the start of the range, as far as whole groups reach, and returns how far that is.
  std::uint64_t copy_by_kernel(VkDeviceAddress from, VkDeviceAddress to, std::uint64_t bytes);
  void bind(const Pipeline& pipeline);
  void bind_descriptors(const Pipeline& pipeline);
  LoopWatch& loop_watch();

  plugin::GroupCounts grid_limit_;
  VkCommandBuffer commands_ = VK_NULL_HANDLE;
  VkPipeline bound_ = VK_NULL_HANDLE;
  VkPipelineStageFlags last_stages_ = both_stages;
  std::unique_ptr<LoopWatch> watch_;
  Descriptors descriptors_;
  std::vector<std::byte> large_block_;  ///< Arguments that do not fit the push constants.
};

}  // namespace kiln::spirv
