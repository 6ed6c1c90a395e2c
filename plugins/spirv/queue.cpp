#include "queue.hpp"

#include <bit>
#include <cstring>

#include "recording.hpp"

namespace kiln::spirv {
namespace {

// Batches start small, so that the device gets work early, and grow while it has work.
constexpr std::uint64_t smallest_batch = 32;
constexpr std::uint64_t largest_batch = 1024;
// The host waits rather than get further ahead than this.
constexpr std::size_t most_pending_batches = 64;
// A command of this size starts at once on an idle device, so that it overlaps the host's work.
constexpr std::uint64_t large_command = 1 << 20;
constexpr std::uint64_t stage_bytes = 4 << 20;

}  // namespace

Queue::Queue(Context& context, const PinnedMemory& pinned)
    : Encoder(context),
      pinned_(pinned),
      hardware_(context.take_hardware_queue()),
      timeline_(std::make_shared<Timeline>(context)),
      batch_limit_(smallest_batch) {}

VkCommandBuffer Queue::open() {
  if (submitted_.size() >= most_pending_batches) timeline_->wait(submitted_.front().value);
  if (!submitted_.empty() && timeline_->has_reached(submitted_.front().value)) {
    batch_ = std::move(submitted_.front());
    submitted_.pop_front();
    batch_->held.clear();
  } else {
    batch_ = Batch{CommandBuffer(context_, VK_COMMAND_BUFFER_LEVEL_PRIMARY)};
  }
  return batch_->commands.begin();
}

const Buffer& Queue::argument_buffer(std::uint64_t) {
  if (!arguments_) {
    arguments_ = std::make_unique<Buffer>(context_, max_inline_bytes, MemoryKind::device);
  }
  return *arguments_;
}

void Queue::encoded(std::uint64_t size) {
  count_commands(1);
  if (size >= large_command && timeline_->has_reached(last_value_)) flush();
}

void Queue::count_commands(std::uint64_t count) {
  commands_in_batch_ += count;
  if (commands_in_batch_ < batch_limit_) return;
  batch_limit_ = std::min(batch_limit_ * 2, largest_batch);
  flush();
}

void Queue::flush() {
  if (!is_open()) return;
  // Waiting for a semaphore does not by itself show the device's writes to the host.
  VkCommandBuffer commands = after_barrier(VK_PIPELINE_STAGE_HOST_BIT);
  if (std::unique_ptr<LoopWatch> words = take_watch()) watch(std::move(words));
  commands_in_batch_ = 0;
  close();
  submit(commands);
  batch_->value = last_value_;
  submitted_.push_back(std::move(*batch_));
}

void Queue::submit(VkCommandBuffer commands) {
  const std::vector<VkSemaphore> awaited = std::exchange(awaited_, {});
  const std::vector<std::uint64_t> awaited_values = std::exchange(awaited_values_, {});
  const std::vector<VkPipelineStageFlags> stages(awaited.size(),
                                                 VK_PIPELINE_STAGE_ALL_COMMANDS_BIT);
  const auto waits = static_cast<std::uint32_t>(awaited.size());
  const std::uint64_t value = last_value_ + 1;
  VkSemaphore signalled = timeline_->handle();
  const VkTimelineSemaphoreSubmitInfo values{
      .sType = VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
      .waitSemaphoreValueCount = waits,
      .pWaitSemaphoreValues = awaited_values.data(),
      .signalSemaphoreValueCount = 1,
      .pSignalSemaphoreValues = &value};
  const VkSubmitInfo info{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                          .pNext = &values,
                          .waitSemaphoreCount = waits,
                          .pWaitSemaphores = awaited.data(),
                          .pWaitDstStageMask = stages.data(),
                          .commandBufferCount = 1,
                          .pCommandBuffers = &commands,
                          .signalSemaphoreCount = 1,
                          .pSignalSemaphores = &signalled};
  const std::scoped_lock lock(hardware_->mutex);
  check(api_.vkQueueSubmit(hardware_->handle, 1, &info, VK_NULL_HANDLE), "vkQueueSubmit");
  last_value_ = value;
}

void Queue::watch(std::shared_ptr<const LoopWatch> watch) {
  batch_->held.push_back(watch);
  timeline_->watch(last_value_ + 1, std::move(watch));
}

void Queue::finish() {
  flush();
  timeline_->wait(last_value_);
  batch_limit_ = smallest_batch;
  timeline_->report_failures(last_value_);
}

std::unique_ptr<backend::Event> Queue::mark() {
  std::shared_ptr<const Query> timestamp = context_.take_query();
  api_.vkCmdWriteTimestamp(commands(), VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, timestamp->pool,
                           timestamp->index);
  batch_->held.push_back(timestamp);
  flush();
  return std::make_unique<Event>(context_, timeline_, last_value_, std::move(timestamp));
}

void Queue::wait(backend::Event& event) {
  const auto& awaited = static_cast<Event&>(event);
  Timeline& other = *awaited.timeline();
  if (&other == timeline_.get()) return;
  flush();  // The commands so far need not wait.
  commands();
  awaited_.push_back(other.handle());
  awaited_values_.push_back(awaited.value());
  batch_->held.push_back(awaited.timeline());
  // What follows may use the other queue's results, so its failures are this queue's too.
  for (auto& inherited : other.watches(awaited.value())) watch(std::move(inherited));
}

void Queue::replay(backend::Recording& recording, std::uint64_t times) {
  const auto& recorded = static_cast<const Recording&>(recording);
  const LoopWatch* words = recorded.watch.get();
  while (times > 0) {
    // The recording's status words are cleared, and copied out, within one submission: the driver
    // that has them runs one at a time.
    const std::uint64_t now = std::min(times, batch_limit_ / recorded.command_count + 1);
    if (words != nullptr) {
      api_.vkCmdFillBuffer(after_barrier(transfer_stage), words->words().handle(), 0, VK_WHOLE_SIZE,
                           0);
    }
    for (std::uint64_t round = 0; round < now; ++round) execute(recorded.commands.handle());
    if (words != nullptr) {
      auto seen = std::make_shared<LoopWatch>(context_, words->kernels());
      copy_bytes(location_in(words->words()), location_in(seen->words()), words->words().size());
      watch(std::move(seen));
    }
    count_commands(now * recorded.command_count);
    times -= now;
  }
}

Queue::Stage& Queue::free_stage(std::uint64_t part, std::uint64_t bytes) {
  Stage& stage = stages_[part % stage_count];
  timeline_->wait(stage.busy_until);
  if (!stage.buffer || stage.buffer->size() < bytes) {
    stage.buffer = std::make_unique<Buffer>(context_, std::bit_ceil(bytes), MemoryKind::host);
  }
  return stage;
}

void Queue::write(backend::Buffer& to, std::uint64_t offset, const void* from,
                  std::uint64_t bytes) {
  if (const std::optional<Location> pinned = pinned_.find(from, bytes)) {
    copy_bytes(*pinned, location_in(to, offset), bytes);
    return bytes > max_inline_bytes ? flush() : count_commands(1);
  }
  if (bytes <= max_inline_bytes && (offset | bytes) % 4 == 0) {
    write_inline(location_in(to, offset), from, bytes);
    return count_commands(1);
  }
  // The device copies each part while the host stages the next.
  for (std::uint64_t done = 0; done < bytes; done += stage_bytes) {
    const std::uint64_t size = std::min(stage_bytes, bytes - done);
    Stage& stage = free_stage(parts_staged_++, size);
    std::memcpy(stage.buffer->mapped(), static_cast<const std::byte*>(from) + done, size);
    copy_bytes(location_in(*stage.buffer), location_in(to, offset + done), size);
    flush();
    stage.busy_until = last_value_;
  }
}

void Queue::read(backend::Buffer& from, std::uint64_t offset, void* to, std::uint64_t bytes) {
  if (const std::optional<Location> pinned = pinned_.find(to, bytes)) {
    copy_bytes(location_in(from, offset), *pinned, bytes);
    return bytes > max_inline_bytes ? flush() : count_commands(1);
  }
  const std::uint64_t parts = (bytes + stage_bytes - 1) / stage_bytes;
  const auto size_of = [&](std::uint64_t part) {
    return std::min(stage_bytes, bytes - part * stage_bytes);
  };
  std::uint64_t asked = 0;
  for (std::uint64_t part = 0; part < parts; ++part) {
    for (; asked < std::min(parts, part + stage_count); ++asked) {
      Stage& stage = free_stage(asked, size_of(asked));
      copy_bytes(location_in(from, offset + asked * stage_bytes), location_in(*stage.buffer),
                 size_of(asked));
      flush();
      stage.busy_until = last_value_;
    }
    std::memcpy(static_cast<std::byte*>(to) + part * stage_bytes,
                free_stage(part, size_of(part)).buffer->mapped(), size_of(part));
  }
}

}  // namespace kiln::spirv
