#include "device/recording/plan.hpp"

#include <algorithm>

#include "base/log.hpp"
#include "device/program/loaded_program.hpp"

namespace kiln::detail {
namespace {

/// Beside a loose command, fewer commands cost less to enqueue again than to replay.
constexpr std::size_t least_commands_in_part = 4;
/// What a retired part held is recorded again after so many replays: by then it shows which
/// commands keep changing.
constexpr std::uint64_t replays_to_split = 4;
/// A changed command joins a part again once it has stayed the same for so many replays.
constexpr std::uint64_t replays_to_join = 256;
/// Retired parts go only once the host has waited for their queues. Until then, from half this many
/// on no command joins a part again, and from this many on no part is made.
constexpr std::size_t most_retired_parts = 64;

void log_enqueued_again(const Error& cause) {
  log(LogLevel::info, std::string("recorded commands will be enqueued again: ") + cause.what());
}

}  // namespace

ReplayPlan::~ReplayPlan() {
  if (parts_.empty() && retired_.empty()) return;
  device_.drain();
  const auto destroy = device_.table().recording_destroy;
  for (const auto& [begin, part] : parts_) device_.release(destroy, part.handle);
  for (const Retired& part : retired_) device_.release(destroy, part.handle);
}

void ReplayPlan::start() {
  const DriverCall call = device_.plugin().enter();
  standings_.resize(commands_.size());
  for (const Run& run : runs()) {
    if (run.suits_part) {
      add_part(run);
    } else {
      for (std::size_t at = run.begin; at < run.end; ++at) check(*commands_[at]);
    }
  }
}

std::vector<ReplayPlan::Run> ReplayPlan::runs() const {
  std::vector<Run> found;
  for (std::size_t begin = 0, end = 0; begin < commands_.size(); begin = ++end) {
    std::size_t count = 0;
    while (end < commands_.size() && commands_[end]->may_capture &&
           standings_[end].loose_until == 0) {
      if (!commands_[end++]->is_empty()) ++count;
    }
    const bool is_whole = end - begin == commands_.size();
    if (count > 0) found.push_back({begin, end, is_whole || count >= least_commands_in_part});
  }
  return found;
}

ReplayPlan::Capture ReplayPlan::begin_capture() const {
  kiln_abi_queue* queue = nullptr;
  const bool records =
      device_.plugin().call_optional(&kiln_abi_plugin::record_begin, device_.handle(), &queue);
  return {records ? queue : nullptr, device_.table().queue_destroy};
}

void ReplayPlan::add_part(const Run& run) {
  const Plugin& plugin = device_.plugin();
  const Capture capture = begin_capture();
  if (!capture) return;
  std::uint64_t launches = 0;
  for (std::size_t at = run.begin; at < run.end; ++at) {
    const RecordedCommand& command = *commands_[at];
    if (command.is_empty()) continue;
    plugin.check(command.issue_to(plugin.table(), nullptr, capture.get()));
    if (command.launch() != nullptr) standings_[at].launch_in_part = launches++;
  }
  kiln_abi_recording* handle = nullptr;
  if (plugin.provided(plugin.table().record_end(capture.get(), &handle))) {
    parts_.emplace(run.begin, Part{run.end, handle});
  }
}

void ReplayPlan::check(const RecordedCommand& command) const {
  if (command.launch() == nullptr || command.is_empty() || !command.may_capture) return;
  const Plugin& plugin = device_.plugin();
  const DriverCall call = plugin.enter();
  const kiln_abi_launch launch = command.launch()->launch();
  if (plugin.call_optional(&kiln_abi_plugin::launch_check, &launch)) return;
  if (const Capture trial = begin_capture()) {
    plugin.check(plugin.table().queue_launch(trial.get(), &launch));
  }
}

bool ReplayPlan::update_part(const Part& part, std::size_t position) const {
  const kiln_abi_launch launch = commands_[position]->launch()->launch();
  try {
    return device_.plugin().call_optional(&kiln_abi_plugin::recording_update, part.handle,
                                          standings_[position].launch_in_part, &launch);
  } catch (const Error& error) {
    log_enqueued_again(error);
    return false;
  }
}

void ReplayPlan::follow_change(std::size_t position) {
  const RecordedCommand& command = *commands_[position];
  if (command.is_empty() || !command.may_capture) return;
  const bool is_launch = command.launch() != nullptr;
  if (const auto next = parts_.upper_bound(position);
      next != parts_.begin() && position < std::prev(next)->second.end) {
    const auto part = std::prev(next);
    if (is_launch) updates_parts_ = update_part(part->second, position);
    if (is_launch && updates_parts_) return;
    retire(part);
    destroy_finished_parts();
    revise_at_ = std::min(revise_at_, replays_ + replays_to_split);
  }
  if (is_launch && updates_parts_) return;
  standings_[position].loose_until = replays_ + replays_to_join;
  revise_at_ = std::min(revise_at_, replays_ + replays_to_join);
}

ReplayPlan::Parts::iterator ReplayPlan::retire(Parts::iterator part) {
  Retired retired{part->second.handle, {}};
  for (const auto& queue : device_.queues()) retired.pending.push_back({queue, queue->submitted()});
  retired_.push_back(std::move(retired));
  return parts_.erase(part);
}

void ReplayPlan::destroy_finished_parts() {
  const auto is_busy = [](const PendingWork& work) { return work.busy_queue() != nullptr; };
  std::erase_if(retired_, [&](const Retired& part) {
    if (std::ranges::any_of(part.pending, is_busy)) return false;
    device_.release(device_.table().recording_destroy, part.handle);
    return true;
  });
}

bool ReplayPlan::count_replays(std::uint64_t times) {
  replays_ += std::min(times, replays_to_join);
  return replays_ >= revise_at_;
}

void ReplayPlan::revise() {
  const DriverCall call = device_.plugin().enter();
  destroy_finished_parts();
  revise_at_ = replays_ + replays_to_join;
  if (retired_.size() >= most_retired_parts) return;
  bool is_settled = true;
  for (Standing& standing : standings_) {
    if (standing.loose_until <= replays_ && retired_.size() < most_retired_parts / 2) {
      standing.loose_until = 0;
    }
    is_settled &= standing.loose_until == 0;
  }
  if (is_settled) revise_at_ = never;

  // No part holds a loose command, so each lies within one run.
  for (const Run& run : runs()) {
    auto part = parts_.lower_bound(run.begin);
    const bool exists =
        part != parts_.end() && part->first == run.begin && part->second.end == run.end;
    if (exists || !run.suits_part) continue;
    while (part != parts_.end() && part->first < run.end) part = retire(part);
    try {
      add_part(run);
    } catch (const Error& error) {
      log_enqueued_again(error);
    }
  }
}

void ReplayPlan::replay(QueueState& queue, kiln_abi_queue* handle, std::uint64_t times) const {
  const Plugin& plugin = device_.plugin();
  const bool traced = tracing();
  const auto enqueue_again = [&](std::size_t begin, std::size_t end) {
    for (std::size_t at = begin; at < end; ++at) {
      const RecordedCommand& command = *commands_[at];
      if (command.is_empty()) continue;
      const auto run = [&](kiln_abi_queue*) {
        return command.issue_to(plugin.table(), &queue, handle);
      };
      traced ? queue.run_traced(command.label, run) : plugin.check(run(handle));
    }
  };
  if (const auto first = parts_.find(0);
      !traced && first != parts_.end() && first->second.end == commands_.size()) {
    return plugin.check(plugin.table().queue_replay(handle, first->second.handle, times));
  }
  for (; times > 0; --times) {
    std::size_t done = 0;
    for (auto part = parts_.begin(); !traced && part != parts_.end(); ++part) {
      enqueue_again(done, part->first);
      plugin.check(plugin.table().queue_replay(handle, part->second.handle, 1));
      done = part->second.end;
    }
    enqueue_again(done, commands_.size());
  }
}

}  // namespace kiln::detail
