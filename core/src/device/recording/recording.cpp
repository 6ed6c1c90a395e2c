#include "device/recording/recording.hpp"

#include <fmt/format.h>

#include <kiln/backend/parts.hpp>

#include "device/launch/local_memory.hpp"
#include "device/memory/host_memory.hpp"
#include "device/memory/image.hpp"

namespace kiln::detail {
namespace {

template <class T>
void drop_use(RecordingState::Uses<T>& uses, const std::shared_ptr<T>& object) {
  if (object && --uses[object] == 0) uses.erase(object);
}

}  // namespace

void RecordingState::keep_arguments(const RecordedLaunch& launch) {
  for (const RecordedLaunch::Held& held : launch.held()) {
    if (held.memory) keep(held.memory);
    if (held.image) keep(held.image);
  }
}

void RecordingState::drop_arguments(const RecordedLaunch& launch) {
  for (const RecordedLaunch::Held& held : launch.held()) {
    drop_use(memories_, held.memory);
    drop_use(images_, held.image);
  }
}

void RecordingState::add(RecordedLaunch launch) {
  const KernelState& kernel = *launch.kernel();
  const auto label = CommandLabel::of_launch(kernel.info.name, launch.launch());
  keep_arguments(launch);
  launches_.push_back({commands_.size(), launch.kernel()});
  // Each run of a checked launch takes a report of its own, from the queue that replays it.
  commands_.push_back(std::make_shared<RecordedCommand>(
      RecordedCommand{label, std::move(launch), kernel.checks == nullptr}));
}

void RecordingState::add(const CommandLabel& label, const TransferCommand& command) {
  const kiln_abi_transfer& transfer = command.transfer;
  const bool writes = backend::is_host(transfer.from);
  const kiln_abi_place& side = writes ? transfer.from : transfer.to;
  bool may_capture = true;
  if (backend::is_host(side)) {
    const std::uint64_t bytes = (transfer.extent[2] - 1) * side.slice_pitch +
                                (transfer.extent[1] - 1) * side.row_pitch +
                                backend::row_bytes_of(transfer);
    std::shared_ptr<void> owner = device_->host_memory().owner_of(side.host, bytes);
    if (!owner) {
      throw Error(
          ErrorCode::invalid_argument,
          fmt::format("a recording cannot {} the host's ordinary memory, which may be gone by "
                      "the time of a replay; use pinned memory from allocate_host of {}, "
                      "or do this on an ordinary queue, before or after the replay",
                      writes ? "write from" : "read to", device_->info().selector));
    }
    host_memories_.insert(std::move(owner));
    may_capture =
        device_->abilities().records_pinned && device_->host_memory().is_pinned(side.host);
  }
  commands_.push_back(
      std::make_shared<RecordedCommand>(RecordedCommand{label, command, may_capture}));
}

void RecordingState::add(RecordingState& other, std::uint64_t times) {
  constexpr std::uint64_t most_commands = 1 << 20;
  device_->plugin().check_process();
  const std::shared_lock lock(other.mutex_);
  if (other.commands_.empty() || times == 0) return;
  if (times > most_commands / other.commands_.size()) {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("{} replays inside a recording would add more than {} commands; replay "
                            "the outer recording more often instead",
                            times, most_commands));
  }
  for (const auto& [memory, uses] : other.memories_) memories_[memory] += uses * times;
  for (const auto& [image, uses] : other.images_) images_[image] += uses * times;
  host_memories_.insert(other.host_memories_.begin(), other.host_memories_.end());
  for (; times > 0; --times) {
    for (const Launch& launch : other.launches_) {
      launches_.push_back({commands_.size() + launch.position, launch.kernel});
    }
    commands_.insert(commands_.end(), other.commands_.begin(), other.commands_.end());
  }
}

void RecordingState::replay(QueueState& queue, std::uint64_t times) {
  if (commands_.empty() || times == 0) return;
  device_->plugin().check_process();
  std::unique_lock turn(turnstile_);
  if (plan_.count_replays(times)) {
    const std::scoped_lock alone(mutex_);
    plan_.revise();
  }
  const std::shared_lock lock(mutex_);
  turn.unlock();
  for (const auto& [memory, uses] : memories_) memory->use_on(queue);
  queue.submit({"replay", "replay", "times", times}, [&](kiln_abi_queue* handle) {
    plan_.replay(queue, handle, times);
    return KILN_ABI_OK;
  });
}

void RecordingState::update(std::span<const ArgumentChange> changes) {
  RecordedCommands outdated;  // Dropping a buffer may wait, so these outlive the lock.
  device_->plugin().check_process();
  const std::scoped_lock turn(turnstile_);
  const std::scoped_lock lock(mutex_);
  Replacements replacements;
  std::set<std::size_t> rebound;  // Where more has changed than the bits of values.
  for (const auto& [launch, parameter, argument] : changes) {
    const std::size_t position = launches_[launch].position;
    std::shared_ptr<RecordedCommand>& command = replacements[position];
    if (!command) {
      command = std::make_shared<RecordedCommand>(*outdated.emplace_back(commands_[position]));
    }
    auto& changed = std::get<RecordedLaunch>(command->what);
    const auto before = changed.held()[parameter].value;
    changed.set(parameter, argument);
    const auto& after = changed.held()[parameter].value;
    if (!before || !after || before->size() != after->size()) rebound.insert(position);
  }
  for (const std::size_t position : rebound) {
    const RecordedCommand& command = *replacements[position];
    check_local_memory(*command.launch()->kernel(), command.launch()->launch());
    plan_.check(command);
  }
  for (const auto& [position, command] : replacements) {
    keep_arguments(*command->launch());
    drop_arguments(*commands_[position]->launch());
  }
  replace(replacements);
}

void RecordingState::swap_buffers(const std::shared_ptr<Memory>& a,
                                  const std::shared_ptr<Memory>& b) {
  device_->plugin().check_process();
  const std::scoped_lock turn(turnstile_);
  const std::scoped_lock lock(mutex_);
  if (!memories_.contains(a) && !memories_.contains(b)) {
    throw Error(ErrorCode::not_found, "cannot swap two buffers: the recording uses neither");
  }
  for (const auto& [image, uses] : images_) {
    if (image->memory != a && image->memory != b) continue;
    throw Error(ErrorCode::invalid_argument,
                "cannot swap two buffers: the recording uses an image that lies on one; give each "
                "launch its new arguments with set");
  }
  Replacements replacements;
  for (std::size_t position = 0; position < commands_.size(); ++position) {
    if (auto command = commands_[position]->with_swapped(a, b)) {
      plan_.check(*command);
      replacements.emplace_hint(replacements.end(), position, std::move(command));
    }
  }
  replace(replacements);
  std::swap(memories_[a], memories_[b]);
  for (const auto& memory : {a, b}) {
    memory->note_recorded();
    if (memories_[memory] == 0) memories_.erase(memory);
  }
}

void RecordingState::replace(const Replacements& replacements) {
  for (const auto& [position, command] : replacements) commands_[position] = command;
  // Launches go first: while their parts stand, they show whether the plugin can change one.
  for (const bool launches : {true, false}) {
    for (const auto& [position, command] : replacements) {
      if ((command->launch() != nullptr) == launches) plan_.follow_change(position);
    }
  }
}

}  // namespace kiln::detail
