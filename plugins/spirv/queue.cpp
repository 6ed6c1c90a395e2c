#include "queue.hpp"

#include <algorithm>

#include "program.hpp"
#include "recording.hpp"

namespace kiln::spirv {
namespace {

// The host waits rather than get further ahead than this.
constexpr std::size_t most_pending_batches = 64;
// So that several submissions are pending when replays and other commands alternate.
constexpr std::size_t most_batches_in_submission = most_pending_batches / 4;
// Each holds megabytes of pinned memory.
constexpr std::size_t most_pending_channels = 4;

}  // namespace

Queue::Queue(Context& context, const PinnedMemory& pinned, Damage& damage)
    : Encoder(context),
      pinned_(pinned),
      damage_(damage),
      timeline_(std::make_shared<Timeline>(context)) {}

Queue::~Queue() { damage_.bequeath(timeline_->watches(last_value_)); }

Queue::Batch Queue::free_batch(std::deque<Batch>& submitted, const HardwareQueue& hardware) {
  if (submitted.size() >= most_pending_batches) timeline_->wait(submitted.front().value);
  if (submitted.empty() || !timeline_->has_reached(submitted.front().value)) {
    return {CommandBuffer(api_, hardware.family())};
  }
  Batch batch{std::move(submitted.front().commands)};
  submitted.pop_front();
  return batch;
}

VkCommandBuffer Queue::open() {
  batches_.push_back(free_batch(submitted_, context_.compute_queue()));
  return batches_.back().commands.begin(VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
}

void Queue::close_batch() {
  if (std::unique_ptr<LoopWatch> words = take_watch()) watches_.push_back(std::move(words));
  close();
  ready_.push_back(batches_.back().commands.handle());
}

const Buffer& Queue::argument_buffer(std::uint64_t) {
  if (!arguments_) {
    arguments_ = std::make_unique<Buffer>(context_, max_inline_bytes, MemoryKind::device);
  }
  return *arguments_;
}

VkDeviceAddress Queue::channel_for(const Program& program) {
  if (!channel_) {
    if (channel_values_.size() == most_pending_channels) {
      timeline_->wait(channel_values_.front());
      timeline_->deliver(channel_values_.front());
      channel_values_.pop_front();
    }
    channel_ = std::make_shared<Channel>(context_);
  }
  channel_threads_.insert(thread_serial());
  return channel_->add(program.text());
}

void Queue::lay_out(Image& image) {
  image.lay_out(api_, commands());
  flush();
  image.outlive(timeline_, last_value_);
}

void Queue::encoded(std::uint64_t size) {
  add_to_batch({1, size});
  if (size >= large_command && timeline_->has_reached(last_value_)) flush();
}

void Queue::add_to_batch(const Load& load) {
  size_.add(load);
  if (size_.is_full()) flush_full_batch();
}

void Queue::flush_full_batch() {
  size_.grow(*timeline_, last_value_ + 1);
  flush();
}

void Queue::flush() {
  if (!has_commands() && awaited_.empty()) return;
  if (follows_transfer()) return submit_transfer([](VkCommandBuffer) {});
  // Waiting for a semaphore does not by itself show the device's writes to the host.
  after_barrier(VK_PIPELINE_STAGE_HOST_BIT);
  size_.clear();
  close_batch();
  submit(context_.compute_queue(), std::exchange(ready_, {}));
  for (const auto& watch : std::exchange(watches_, {})) {
    held_.push_back(watch);
    timeline_->watch(last_value_, watch);
    damage_.add(timeline_, last_value_, watch);
  }
  if (channel_) {
    timeline_->listen(last_value_, std::move(channel_), std::exchange(channel_threads_, {}));
    channel_values_.push_back(last_value_);
  }
  batches_.back().held = std::exchange(held_, {});
  for (Batch& batch : batches_) {
    batch.value = last_value_;
    submitted_.push_back(std::move(batch));
  }
  batches_.clear();
}

void Queue::submit_transfer(const std::function<void(VkCommandBuffer)>& encode) {
  HardwareQueue& engine = *context_.transfer_queue();
  Batch batch = free_batch(submitted_copies_, engine);
  encode(batch.commands.begin(VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT));
  check(api_.vkEndCommandBuffer(batch.commands.handle()), "vkEndCommandBuffer");
  submit(engine, {batch.commands.handle()});
  batch.value = last_value_;
  batch.held = std::exchange(held_, {});
  submitted_copies_.push_back(std::move(batch));
  is_marked_ = false;
}

void Queue::submit(HardwareQueue& hardware, const std::vector<VkCommandBuffer>& commands) {
  if (last_hardware_ != nullptr && last_hardware_ != &hardware) {
    awaited_.push_back(timeline_->handle());
    awaited_values_.push_back(last_value_);
  }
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
                          .commandBufferCount = static_cast<std::uint32_t>(commands.size()),
                          .pCommandBuffers = commands.data(),
                          .signalSemaphoreCount = 1,
                          .pSignalSemaphores = &signalled};
  hardware.submit(info);
  last_value_ = value;
  last_hardware_ = &hardware;
}

void Queue::settle() {
  flush();
  timeline_->wait(last_value_);
  size_ = {};
  timeline_->report_traps(last_value_);
}

void Queue::finish() {
  settle();
  if (!context_.cuts_loops) return;
  for (auto& inherited : damage_.inherit()) timeline_->watch(last_value_, std::move(inherited));
  timeline_->report_failures(last_value_);
}

std::unique_ptr<backend::Event> Queue::mark_in_batch() {
  // Commands that have gone are followed at once, or their time would last until the next flush.
  return place_event(/*flushes=*/!has_commands() && !is_marked_);
}

std::unique_ptr<backend::Event> Queue::place_event(bool flushes) {
  std::shared_ptr<const Query> timestamp = context_.take_query();
  const auto write_time = [&](VkCommandBuffer into) {
    api_.vkCmdWriteTimestamp(into, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, timestamp->pool,
                             timestamp->index);
  };
  held_.push_back(timestamp);
  const std::uint64_t value = last_value_ + 1;
  if (flushes && follows_transfer()) {
    submit_transfer(write_time);
  } else {
    write_time(commands());
    if (flushes) flush();
  }
  is_marked_ = true;
  return std::make_unique<Event>(context_, timeline_, value, std::move(timestamp));
}

void Queue::wait(backend::Event& event) {
  const auto& awaited = static_cast<Event&>(event);
  Timeline& other = *awaited.timeline();
  if (&other == timeline_.get()) return;
  if (has_commands()) flush();  // The commands so far need not wait.
  awaited_.push_back(other.handle());
  awaited_values_.push_back(awaited.value());
  held_.push_back(awaited.timeline());
  // What follows may use the other queue's results, so its failures are this queue's too.
  for (auto& inherited : other.watches(awaited.value()))
    timeline_->watch(last_value_ + 1, std::move(inherited));
  for (auto& inherited : other.channels(awaited.value())) {
    timeline_->listen(last_value_ + 1, std::move(inherited), {});
  }
}

void Queue::replay(backend::Recording& recording, std::uint64_t times) {
  const auto& recorded = static_cast<const Recording&>(recording);
  while (times > 0) {
    std::uint64_t now = 1;
    for (const Recording::Part& part : recorded.parts) {
      if (has_commands() && size_.room_for(part.load) == 0) flush_full_batch();
      if (batches_.size() >= most_batches_in_submission) flush();
      if (is_open()) close_batch();
      if (recorded.parts.size() == 1)
        now = std::clamp<std::uint64_t>(size_.room_for(part.load), 1, times);
      ready_.insert(ready_.end(), now, part.commands.handle());
      follow_recording();
      if (part.watch) collect(*part.watch, now);
      add_to_batch({now * part.load.commands, now * part.load.work});
    }
    times -= now;
  }
  if (recorded.is_large && timeline_->has_reached(last_value_)) flush();
}

void Queue::collect(const LoopWatch& recorded, std::uint64_t times) {
  // This is in the submission of the replays, and the driver that has status words runs one at a
  // time, so no other queue's replay comes between.
  auto seen = std::make_shared<LoopWatch>(context_, recorded, times);
  const Buffer& words = recorded.words();
  encode({location_in(words), location_in(seen->words()), words.size()});
  api_.vkCmdFillBuffer(after_barrier(transfer_stage), words.handle(), 0, words.size(), 0);
  watches_.push_back(std::move(seen));
}

}  // namespace kiln::spirv
