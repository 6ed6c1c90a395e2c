#pragma once

#include <array>
#include <deque>
#include <functional>
#include <set>

#include "commands/batch_size.hpp"
#include "commands/damage.hpp"
#include "commands/encoder.hpp"
#include "event.hpp"

namespace kiln::spirv {

/// Gathers commands into batches, and submits each batch as one command buffer, or as several with
/// those of recordings between them.
class Queue final : public Encoder {
 public:
  Queue(Context& context, const PinnedMemory& pinned, Damage& damage);
  ~Queue() override;

  void write(backend::Buffer& to, std::uint64_t offset, const void* from,
             std::uint64_t bytes) override;
  /// Blocks, unless `to` is pinned and the driver cuts no loops.
  void read(backend::Buffer& from, std::uint64_t offset, void* to, std::uint64_t bytes) override;
  bool transfer(const backend::Transfer& transfer) override;
  void finish() override;
  /// Prints what kernels have, and throws for a trap.
  void settle() override;
  void flush() override;
  std::unique_ptr<backend::Event> mark() override { return place_event(/*flushes=*/true); }
  std::unique_ptr<backend::Event> mark_in_batch() override;
  void wait(backend::Event& event) override;
  void replay(backend::Recording& recording, std::uint64_t times) override;
  [[nodiscard]] backend::NativeHandle native_handle() const override {
    return reinterpret_cast<std::uint64_t>(context_.compute_queue().handle());
  }
  /// Submits what readies a new image. Whatever is submitted later runs after it.
  void lay_out(Image& image);

 private:
  struct Batch {
    CommandBuffer commands;
    std::uint64_t value = 0;                        ///< What it signals.
    std::vector<std::shared_ptr<const void>> held;  ///< Until it has run.
  };

  /// Host memory through which a part of a transfer passes.
  struct Stage {
    std::unique_ptr<Buffer> buffer;
    std::uint64_t busy_until = 0;
  };
  static constexpr std::size_t stage_count = 8;

  VkCommandBuffer open() override;
  const Buffer& argument_buffer(std::uint64_t bytes) override;
  VkDeviceAddress channel_for(const Program& program) override;
  void hold(std::shared_ptr<const void> object) override { held_.push_back(std::move(object)); }
  void encoded(std::uint64_t size) override;
  /// Ends the open command buffer, and puts it in the next submission.
  void close_batch();
  void add_to_batch(const Load& load);
  void flush_full_batch();
  std::unique_ptr<backend::Event> place_event(bool flushes);
  /// A batch to write: the oldest of `submitted` if that has run, or else a new one.
  Batch free_batch(std::deque<Batch>& submitted, const HardwareQueue& hardware);
  void submit(HardwareQueue& hardware, const std::vector<VkCommandBuffer>& commands);
  /// Moves the status words of a recording that has just been replayed into this queue's watch.
  void collect(const LoopWatch& recorded, std::uint64_t times);
  /// Throws if the range holds wrong results once the commands so far have run.
  void refuse_damaged(const Access& range);
  /// Whether a submission with no command belongs on the transfer queue: on the other, it would
  /// hold up every queue's kernels until the last transfer ends.
  [[nodiscard]] bool follows_transfer() const {
    return !has_commands() && last_hardware_ != nullptr &&
           last_hardware_ == context_.transfer_queue();
  }
  [[nodiscard]] bool has_commands() const { return is_open() || !ready_.empty(); }
  /// Submits to the transfer queue what `encode` writes.
  void submit_transfer(const std::function<void(VkCommandBuffer)>& encode);
  /// These two move a box from and to the host's ordinary memory.
  void stage_in(const backend::Transfer& transfer);
  void stage_out(const backend::Transfer& transfer);
  /// Returns false, having done nothing, unless the device can reach the host's side itself.
  bool move_pinned(const backend::Transfer& transfer);
  /// The stage's memory, with room for a part, once it is free.
  std::byte* take(Stage& stage, const backend::Transfer& part);
  /// Submits the device's half of a part.
  void pass_through(Stage& stage, const backend::Transfer& part);

  const PinnedMemory& pinned_;
  Damage& damage_;
  std::shared_ptr<Timeline> timeline_;
  std::unique_ptr<Buffer> arguments_;
  std::array<Stage, stage_count> stages_;

  std::vector<Batch> batches_;          ///< Of the next submission. Only the last may be open.
  std::vector<VkCommandBuffer> ready_;  ///< Those that are closed, and recordings', in order.
  std::vector<VkSemaphore> awaited_;
  std::vector<std::uint64_t> awaited_values_;
  std::vector<std::shared_ptr<const void>> held_;  ///< For the next submission.
  Watches watches_;                                ///< Of the next submission's commands, in order.
  std::shared_ptr<Channel> channel_;               ///< Of the next submission, if it needs one.
  std::set<std::uint64_t> channel_threads_;        ///< Those whose launches use it.
  std::deque<std::uint64_t> channel_values_;       ///< Of the last submissions that had one.
  BatchSize size_;
  std::deque<Batch> submitted_;         ///< Oldest first.
  std::deque<Batch> submitted_copies_;  ///< Those of the transfer queue.
  const HardwareQueue* last_hardware_ = nullptr;
  std::uint64_t last_value_ = 0;
};

}  // namespace kiln::spirv
