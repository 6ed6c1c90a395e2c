#include "device/recording/command.hpp"

#include "base/handle_internals.hpp"
#include "device/launch/arguments.hpp"
#include "device/memory/image.hpp"

namespace kiln::detail {

RecordedLaunch::RecordedLaunch(std::shared_ptr<const KernelState> kernel,
                               const kiln_abi_launch& launch, std::span<const Argument> given)
    : kernel_(std::move(kernel)),
      launch_(launch),
      arguments_(launch.arguments, launch.arguments + launch.argument_count),
      held_(given.size()) {
  for (std::size_t parameter = 0; parameter < given.size(); ++parameter) {
    hold(parameter, given[parameter]);
  }
}

kiln_abi_launch RecordedLaunch::launch() const {
  kiln_abi_launch whole = launch_;
  whole.arguments = arguments_.data();
  return whole;
}

void RecordedLaunch::set(std::size_t parameter, const Argument& given) {
  std::uint64_t converted = 0;
  arguments_[parameter] = bind_argument(*kernel_, parameter, given, converted);
  hold(parameter, given);
}

void RecordedLaunch::hold(std::size_t parameter, const Argument& given) {
  kiln_abi_argument& bound = arguments_[parameter];
  Held held;
  if (bound.kind == KILN_ABI_PARAMETER_VALUE) {
    const auto* bytes = static_cast<const std::byte*>(bound.value);
    held.value = std::make_shared<std::vector<std::byte>>(bytes, bytes + bound.bytes);
    bound.value = held.value->data();
  } else if (bound.kind == KILN_ABI_PARAMETER_IMAGE) {
    held.image = HandleInternals::state(*static_cast<const Image*>(HandleInternals::data(given)));
    held.memory = held.image->memory;
  } else if (bound.buffer != nullptr) {
    held.memory =
        HandleInternals::memory(*static_cast<const RawBuffer*>(HandleInternals::data(given)));
  }
  held_[parameter] = std::move(held);
}

void RecordedLaunch::swap_buffers(const std::shared_ptr<Memory>& a,
                                  const std::shared_ptr<Memory>& b) {
  for (std::size_t parameter = 0; parameter < held_.size(); ++parameter) {
    std::shared_ptr<Memory>& memory = held_[parameter].memory;
    if (memory != a && memory != b) continue;
    memory = memory == a ? b : a;
    arguments_[parameter].buffer = memory->handle();
  }
}

kiln_abi_status RecordedCommand::issue_to(const kiln_abi_plugin& table, QueueState* owner,
                                          kiln_abi_queue* queue) const {
  const auto issue_kind = [&]<class Kind>(const Kind& command) {
    if constexpr (std::is_same_v<Kind, RecordedLaunch>) {
      const kiln_abi_launch whole = command.launch();
      const auto& checks = command.kernel()->checks;
      return checks ? owner->launch_checked(checks, whole) : table.queue_launch(queue, &whole);
    } else {
      return issue(table, queue, command);
    }
  };
  return std::visit(issue_kind, what);
}

std::shared_ptr<RecordedCommand> RecordedCommand::with_swapped(
    const std::shared_ptr<Memory>& a, const std::shared_ptr<Memory>& b) const {
  const auto is_either = [&](const RecordedLaunch::Held& held) {
    return held.memory == a || held.memory == b;
  };
  if (launch() != nullptr && std::ranges::none_of(launch()->held(), is_either)) return nullptr;

  auto copy = std::make_shared<RecordedCommand>(*this);
  bool differs = launch() != nullptr;
  const auto exchange = [&](kiln_abi_buffer*& buffer) {
    if (buffer != a->handle() && buffer != b->handle()) return;
    buffer = buffer == a->handle() ? b->handle() : a->handle();
    differs = true;
  };
  const auto swap_in = [&]<class Kind>(Kind& command) {
    if constexpr (std::is_same_v<Kind, RecordedLaunch>) {
      command.swap_buffers(a, b);
    } else if constexpr (std::is_same_v<Kind, TransferCommand>) {
      exchange(command.transfer.from.buffer);
      exchange(command.transfer.to.buffer);
    } else {
      if constexpr (std::is_same_v<Kind, CopyCommand>) exchange(command.from);
      exchange(command.to);
    }
  };
  std::visit(swap_in, copy->what);
  return differs ? copy : nullptr;
}

}  // namespace kiln::detail
