#pragma once

#include <kiln/recording.hpp>
#include <map>
#include <mutex>
#include <set>
#include <shared_mutex>
#include <vector>

#include "device/recording/plan.hpp"

namespace kiln::detail {

/// Commands kept for replay, with all that they use. One thread fills and seals it; any may then
/// replay or change it.
class RecordingState {
 public:
  /// Each object, and how many uses keep it.
  template <class T>
  using Uses = std::map<std::shared_ptr<T>, std::uint64_t>;
  struct Launch {
    std::size_t position;  ///< Among the commands.
    std::shared_ptr<const KernelState> kernel;
  };

  explicit RecordingState(std::shared_ptr<DeviceState> device) : device_(std::move(device)) {}

  [[nodiscard]] DeviceState& device() const { return *device_; }
  [[nodiscard]] const std::vector<Launch>& launches() const { return launches_; }
  /// These two are for a recording that no other thread changes.
  [[nodiscard]] const Uses<Memory>& memories() const { return memories_; }
  [[nodiscard]] const Uses<ImageState>& images() const { return images_; }

  /// For a command that is no launch.
  void keep(const std::shared_ptr<Memory>& memory) {
    memory->note_recorded();
    ++memories_[memory];
  }
  /// Its memory is kept separately.
  void keep(const std::shared_ptr<ImageState>& image) { ++images_[image]; }
  void add(RecordedLaunch launch);
  template <class Kind>
  void add(const CommandLabel& label, const Kind& command) {
    commands_.push_back(std::make_shared<RecordedCommand>(RecordedCommand{label, command}));
  }
  /// Keeps a side that is on the host, and throws unless that lies in a `HostBuffer`.
  void add(const CommandLabel& label, const TransferCommand& command);
  void add(RecordingState& other, std::uint64_t times);
  /// Hands the commands to the plugin, if it can record them.
  void seal() { plan_.start(); }

  void replay(QueueState& queue, std::uint64_t times);
  /// The launches and parameters exist.
  void update(std::span<const ArgumentChange> changes);
  /// The two are different buffers of this device, and of one size.
  void swap_buffers(const std::shared_ptr<Memory>& a, const std::shared_ptr<Memory>& b);

 private:
  /// Commands, by the position that they are for.
  using Replacements = std::map<std::size_t, std::shared_ptr<RecordedCommand>>;

  void keep_arguments(const RecordedLaunch& launch);
  void drop_arguments(const RecordedLaunch& launch);
  void replace(const Replacements& replacements);

  std::shared_ptr<DeviceState> device_;
  std::vector<Launch> launches_;
  std::set<std::shared_ptr<void>> host_memories_;

  /// Held on the way to the next, so that overlapping replays cannot keep a change out for ever.
  std::mutex turnstile_;
  /// Shared by replays, from noting their queue in each memory until they are enqueued.
  std::shared_mutex mutex_;
  Uses<Memory> memories_;
  Uses<ImageState> images_;
  RecordedCommands commands_;
  ReplayPlan plan_{*device_, commands_};
};

}  // namespace kiln::detail
