#include <fmt/format.h>

#include "base/handle_internals.hpp"
#include "device/launch/arguments.hpp"
#include "device/launch/geometry.hpp"
#include "device/launch/local_memory.hpp"
#include "device/memory/image.hpp"
#include "device/recording/recording.hpp"

namespace kiln {
namespace {

using detail::HandleInternals;

/// Uninitialised room for `count` items, on the stack unless there are very many.
template <class T>
class LaunchScratch {
 public:
  explicit LaunchScratch(std::size_t count) : heap_(count > stack_.size() ? count : 0) {}
  T* data() { return heap_.empty() ? stack_.data() : heap_.data(); }

 private:
  std::array<T, 128> stack_;
  std::vector<T> heap_;
};

/// Readies the memory of a buffer or an image for a launch on `queue`.
void use_argument(const Argument& argument, detail::QueueState& queue) {
  const void* data = HandleInternals::data(argument);
  if (HandleInternals::kind(argument) == ParameterKind::image) {
    HandleInternals::state(*static_cast<const Image*>(data))->memory->use_on(queue);
  } else if (HandleInternals::kind(argument) == ParameterKind::buffer) {
    const auto* buffer = static_cast<const RawBuffer*>(data);
    if (buffer != nullptr && !buffer->empty()) HandleInternals::memory(*buffer)->use_on(queue);
  }
}

}  // namespace

void Queue::launch_with(const Kernel& kernel, const Range& range,
                        std::span<const Argument> arguments) const {
  detail::QueueState& queue = *HandleInternals::state(*this);
  const detail::KernelState& state = *HandleInternals::state(kernel);
  if (state.device != &queue.device()) {
    refuse_launch(state,
                  fmt::format("it was built for {}, and this queue belongs to another device "
                              "({}); build the program there too",
                              state.device->info().selector, queue.device().info().selector));
  }

  LaunchScratch<kiln_abi_argument> bound(arguments.size());
  LaunchScratch<std::uint64_t> converted(arguments.size());
  bind_arguments(state, arguments, bound.data(), converted.data());
  kiln_abi_launch launch;  // Not zeroed first: `plan_geometry` sets the rest.
  launch.size = sizeof launch;
  launch.kernel = state.handle;
  launch.arguments = bound.data();
  launch.argument_count = arguments.size();
  launch.local_memory = range.local_memory_bytes();
  check_local_memory(state, launch);
  const bool has_work = plan_geometry(state, range, launch);

  if (detail::RecordingState* recording = queue.recording()) [[unlikely]]
    return recording->add(
        detail::RecordedLaunch(HandleInternals::state(kernel), launch, arguments));
  if (!has_work) return;
  for (const Argument& argument : arguments) use_argument(argument, queue);
  queue.submit(detail::CommandLabel::of_launch(state.info.name, launch),
               [&](kiln_abi_queue* handle) {
                 if (state.checks) [[unlikely]]
                   return queue.launch_checked(state.checks, launch);
                 return queue.device().table().queue_launch(handle, &launch);
               });
}

}  // namespace kiln
