#pragma once

#include <kiln/argument.hpp>
#include <memory>
#include <variant>
#include <vector>

#include "device/memory/memory.hpp"
#include "device/queue/commands.hpp"

namespace kiln::detail {

/// A launch that owns its arguments.
class RecordedLaunch {
 public:
  /// What one argument points to.
  struct Held {
    std::shared_ptr<Memory> memory;  ///< A buffer's or an image's.
    std::shared_ptr<ImageState> image;
    std::shared_ptr<const std::vector<std::byte>> value;
  };

  /// The arguments of `launch` were bound from `given`.
  RecordedLaunch(std::shared_ptr<const KernelState> kernel, const kiln_abi_launch& launch,
                 std::span<const Argument> given);

  [[nodiscard]] const std::shared_ptr<const KernelState>& kernel() const { return kernel_; }
  [[nodiscard]] const std::vector<Held>& held() const { return held_; }
  /// Valid until this changes.
  [[nodiscard]] kiln_abi_launch launch() const;

  /// Checks the argument as a launch would.
  void set(std::size_t parameter, const Argument& given);
  /// Gives each argument that lies in one of the two the same place in the other.
  void swap_buffers(const std::shared_ptr<Memory>& a, const std::shared_ptr<Memory>& b);

 private:
  void hold(std::size_t parameter, const Argument& given);

  std::shared_ptr<const KernelState> kernel_;
  kiln_abi_launch launch_;
  std::vector<kiln_abi_argument> arguments_;
  std::vector<Held> held_;
};

struct RecordedCommand {
  CommandLabel label;
  std::variant<RecordedLaunch, CopyCommand, FillCommand, TransferCommand> what;
  bool may_capture = true;  ///< Whether a plugin's own recording can hold it.

  /// Null for any other command.
  [[nodiscard]] const RecordedLaunch* launch() const { return std::get_if<RecordedLaunch>(&what); }
  /// A launch of no work-item is kept only for its number, and reaches no plugin.
  [[nodiscard]] bool is_empty() const { return label.amount == 0; }
  /// `owner` is the queue that `queue` is the handle of; null for one that captures.
  kiln_abi_status issue_to(const kiln_abi_plugin& table, QueueState* owner,
                           kiln_abi_queue* queue) const;
  /// A copy with each of the two in place of the other; null if it uses neither.
  [[nodiscard]] std::shared_ptr<RecordedCommand> with_swapped(
      const std::shared_ptr<Memory>& a, const std::shared_ptr<Memory>& b) const;
};

/// A command that is changed is replaced, since repeats and other recordings may share it.
using RecordedCommands = std::vector<std::shared_ptr<const RecordedCommand>>;

}  // namespace kiln::detail
