// `Recording`'s members: finding what a change names.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/handle_internals.hpp"
#include "device/program/loaded_program.hpp"
#include "device/recording/recording.hpp"

namespace kiln {
namespace {

using detail::HandleInternals;
using detail::KernelState;
using detail::RecordingState;

const RecordingState::Launch& launch_at(const RecordingState& recording, std::size_t launch) {
  if (launch < recording.launches().size()) return recording.launches()[launch];
  throw Error(ErrorCode::not_found,
              fmt::format("the recording has no launch {}: it has {}, and they count from 0",
                          static_cast<std::int64_t>(launch), recording.launches().size()));
}

std::optional<std::size_t> find_parameter(const KernelState& kernel, std::string_view name) {
  const std::vector<Parameter>& parameters = kernel.info.parameters;
  const auto found = std::ranges::find(parameters, name, &Parameter::name);
  if (name.empty() || found == parameters.end()) return std::nullopt;
  return found - parameters.begin();
}

/// `saxpy(a, x, y)`. A parameter with no name shows as its index.
std::string signature_of(const KernelState& kernel) {
  std::vector<std::string> names;
  names.reserve(kernel.info.parameters.size());
  for (const Parameter& parameter : kernel.info.parameters) {
    names.push_back(parameter.name.empty() ? std::to_string(names.size()) : parameter.name);
  }
  return fmt::format("{}({})", kernel.info.name, fmt::join(names, ", "));
}

std::size_t parameter_named(const KernelState& kernel, std::string_view name) {
  if (const std::optional<std::size_t> index = find_parameter(kernel, name)) return *index;
  throw Error(ErrorCode::not_found,
              fmt::format("the kernel {} has no parameter '{}'", signature_of(kernel), name));
}

/// `a(x), b(y)`.
std::string launched_kernels(const RecordingState& recording) {
  std::set<const KernelState*> kernels;
  for (const RecordingState::Launch& launch : recording.launches())
    kernels.insert(launch.kernel.get());
  std::set<std::string> signatures;
  for (const KernelState* kernel : kernels) signatures.insert(signature_of(*kernel));
  return signatures.empty() ? "no kernel" : fmt::format("{}", fmt::join(signatures, ", "));
}

[[noreturn]] void refuse_swap(const std::string& cause) {
  throw Error(ErrorCode::invalid_argument, "cannot swap two buffers: " + cause);
}

void check_swappable(const RecordingState& recording, const RawBuffer& buffer) {
  const auto& memory = HandleInternals::memory(buffer);
  if (!memory) refuse_swap("one is empty: it was never set, or was moved from");
  if (&memory->device() != &recording.device()) {
    refuse_swap(fmt::format("one is of another device ({}, where the recording's is {})",
                            memory->device().info().selector, recording.device().info().selector));
  }
  if (memory->is_variable() || buffer.size_bytes() != memory->bytes()) {
    refuse_swap(fmt::format("one is {}; give each launch its new arguments with set",
                            memory->is_variable() ? "a program's variable" : "a view"));
  }
}

}  // namespace

std::size_t Recording::launch_count() const {
  return HandleInternals::state(*this)->launches().size();
}

Kernel Recording::kernel(std::size_t launch) const {
  return HandleInternals::make<Kernel>(launch_at(*HandleInternals::state(*this), launch).kernel);
}

std::vector<std::size_t> Recording::launches_of(const Kernel& kernel) const {
  const auto& launches = HandleInternals::state(*this)->launches();
  const auto& wanted = HandleInternals::state(kernel);
  std::vector<std::size_t> found;
  for (std::size_t launch = 0; launch < launches.size(); ++launch) {
    if (launches[launch].kernel == wanted) found.push_back(launch);
  }
  return found;
}

void Recording::set(std::size_t launch, std::string_view parameter,
                    const Argument& argument) const {
  const KernelState& launched = *launch_at(*HandleInternals::state(*this), launch).kernel;
  set(launch, parameter_named(launched, parameter), argument);
}

void Recording::set(const Kernel& kernel, std::size_t parameter, const Argument& argument) const {
  std::vector<ArgumentChange> changes;
  for (const std::size_t launch : launches_of(kernel))
    changes.push_back({launch, parameter, argument});
  if (changes.empty()) {
    throw Error(ErrorCode::not_found,
                fmt::format("the recording has no launch of this program's '{}'; it launches {}",
                            kernel.name(), launched_kernels(*state_)));
  }
  update(changes);
}

void Recording::set(const Kernel& kernel, std::string_view parameter,
                    const Argument& argument) const {
  set(kernel, parameter_named(*HandleInternals::state(kernel), parameter), argument);
}

void Recording::set(std::string_view parameter, const Argument& argument) const {
  const auto& launches = HandleInternals::state(*this)->launches();
  std::vector<ArgumentChange> changes;
  for (std::size_t launch = 0; launch < launches.size(); ++launch) {
    if (const auto index = find_parameter(*launches[launch].kernel, parameter)) {
      changes.push_back({launch, *index, argument});
    }
  }
  if (changes.empty()) {
    throw Error(ErrorCode::not_found,
                fmt::format("no launch of the recording has a parameter '{}'; it launches {}",
                            parameter, launched_kernels(*state_)));
  }
  update(changes);
}

void Recording::update(std::span<const ArgumentChange> changes) const {
  RecordingState& recording = *HandleInternals::state(*this);
  for (const ArgumentChange& change : changes) {
    const KernelState& launched = *launch_at(recording, change.launch).kernel;
    if (change.parameter < launched.info.parameters.size()) continue;
    throw Error(ErrorCode::not_found,
                fmt::format("the kernel {} has no parameter {}; they count from 0",
                            signature_of(launched), static_cast<std::int64_t>(change.parameter)));
  }
  recording.update(changes);
}

void Recording::swap_buffers(const RawBuffer& a, const RawBuffer& b) const {
  RecordingState& recording = *HandleInternals::state(*this);
  check_swappable(recording, a);
  check_swappable(recording, b);
  if (a.size_bytes() != b.size_bytes() || a.type() != b.type()) {
    refuse_swap(
        fmt::format("one has {} bytes of {}, and the other {} of {}; give each launch its "
                    "new arguments with set",
                    a.size_bytes(), a.type().name(), b.size_bytes(), b.type().name()));
  }
  if (a.empty() || a.same_allocation(b)) return;
  recording.swap_buffers(HandleInternals::memory(a), HandleInternals::memory(b));
}

Device Recording::device() const {
  return HandleInternals::make<Device>(HandleInternals::state(*this)->device().shared_from_this());
}

}  // namespace kiln
