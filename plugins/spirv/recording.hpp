#pragma once

#include "commands/encoder.hpp"

namespace kiln::spirv {

/// A command buffer, which any queue may run any number of times.
struct Recording final : backend::Recording {
  explicit Recording(const Context& context)
      : commands(context.api, context.physical.queue_family) {}

  std::deque<Buffer> argument_buffers;
  std::unique_ptr<LoopWatch> watch;  ///< May be null.
  CommandBuffer commands;
  std::uint64_t command_count = 0;
  bool is_large = false;  ///< Whether any command is.
};

/// The queue that makes a `Recording`.
class Recorder final : public Encoder {
 public:
  explicit Recorder(Context& context)
      : Encoder(context), recording_(std::make_unique<Recording>(context)) {}

  std::unique_ptr<backend::Recording> end_recording() override;

  void write(backend::Buffer&, std::uint64_t, const void*, std::uint64_t) override { refuse(); }
  void read(backend::Buffer&, std::uint64_t, void*, std::uint64_t) override { refuse(); }
  void finish() override {}

 private:
  [[noreturn]] static void refuse();

  VkCommandBuffer open() override {
    return recording_->commands.begin(VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT);
  }
  const Buffer& argument_buffer(std::uint64_t bytes) override;
  void encoded(std::uint64_t size) override {
    ++recording_->command_count;
    recording_->is_large |= size >= large_command;
  }

  std::unique_ptr<Recording> recording_;
};

}  // namespace kiln::spirv
