#pragma once

#include <map>
#include <vector>

#include "device/recording/command.hpp"

namespace kiln::detail {

/// How a recording's commands reach the plugin. Runs of them are parts, which the plugin has
/// recorded. The loose ones between those are enqueued again for each replay: those that it cannot
/// capture, and those that have lately changed where it cannot change a part.
///
/// A part that is outdated is retired, and so the replays that are pending never see a change and
/// are never waited for. Only `replay` may be called on several threads at once.
class ReplayPlan {
 public:
  ReplayPlan(DeviceState& device, const RecordedCommands& commands)
      : device_(device), commands_(commands) {}
  ReplayPlan(const ReplayPlan&) = delete;
  ReplayPlan& operator=(const ReplayPlan&) = delete;
  ~ReplayPlan();

  /// Call once the commands are complete. Throws for one that the plugin refuses.
  void start();
  /// Throws if the plugin would refuse the command, as far as it can be asked.
  void check(const RecordedCommand& command) const;
  /// Says that the command at `position` has been replaced.
  void follow_change(std::size_t position);

  /// Call before each `replay`; it may overlap others. Returns whether `revise` is due.
  bool count_replays(std::uint64_t times);
  /// Makes the parts those that suit the changes so far.
  void revise();
  /// Call inside `queue.submit`. Under a trace every command is enqueued again, since a plugin
  /// times nothing inside its own form.
  void replay(QueueState& queue, kiln_abi_queue* handle, std::uint64_t times) const;

 private:
  static constexpr std::uint64_t never = UINT64_MAX;

  struct Part {
    std::size_t end;
    kiln_abi_recording* handle;
  };
  using Parts = std::map<std::size_t, Part>;  ///< By the position of the first command.
  struct Retired {
    kiln_abi_recording* handle;
    std::vector<PendingWork> pending;
  };
  struct Standing {
    std::uint64_t launch_in_part = 0;  ///< The number that the plugin knows it by.
    std::uint64_t loose_until = 0;     ///< A count of replays; 0 unless a change has made it loose.
  };
  struct Run {
    std::size_t begin;
    std::size_t end;
    bool suits_part;
  };
  using Capture = std::unique_ptr<kiln_abi_queue, void (*)(kiln_abi_queue*)>;

  /// The runs of commands between the loose ones.
  [[nodiscard]] std::vector<Run> runs() const;
  /// Null if the plugin does not record.
  [[nodiscard]] Capture begin_capture() const;
  void add_part(const Run& run);
  [[nodiscard]] bool update_part(const Part& part, std::size_t position) const;
  Parts::iterator retire(Parts::iterator part);
  void destroy_finished_parts();

  DeviceState& device_;
  const RecordedCommands& commands_;
  std::vector<Standing> standings_;  ///< Of each command.
  Parts parts_;
  std::vector<Retired> retired_;
  bool updates_parts_ = false;  ///< Whether the plugin did when it was last asked to.
  std::uint64_t replays_ = 0;
  std::uint64_t revise_at_ = never;
};

}  // namespace kiln::detail
