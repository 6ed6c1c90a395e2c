#pragma once

#include <kiln/export.h>

#include <cstddef>
#include <initializer_list>
#include <kiln/argument.hpp>
#include <kiln/buffer.hpp>
#include <kiln/program.hpp>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

namespace kiln {

/// A new argument for one parameter of a recorded launch. It borrows as `Argument` does.
struct ArgumentChange {
  std::size_t launch;
  std::size_t parameter;
  Argument argument;
};

/// Launches, copies, fills and transfers of pinned memory from `Device::record`. It keeps alive the
/// buffers, images, kernels and pinned memory that it now uses. Dropping the last handle waits for
/// the device's queues.
///
/// Its launches count from 0 in the order given, with those of an empty range and those of each
/// recording replayed inside it, of which it has a copy.
///
/// Their arguments can be changed. A change is checked as a launch is, and holds for every later
/// call of `Queue::replay`; replays that are already queued keep their arguments, and are not
/// waited for. A call that throws changes nothing. A launch, parameter or kernel that the recording
/// lacks is `ErrorCode::not_found`.
class KILN_API Recording {
 public:
  Recording() = default;
  explicit operator bool() const { return state_ != nullptr; }

  [[nodiscard]] std::size_t launch_count() const;
  [[nodiscard]] Kernel kernel(std::size_t launch) const;
  /// The launches of that kernel, in order; there may be none.
  [[nodiscard]] std::vector<std::size_t> launches_of(const Kernel& kernel) const;

  /// Changes an argument of one launch.
  void set(std::size_t launch, std::size_t parameter, const Argument& argument) const {
    update({{launch, parameter, argument}});
  }
  void set(std::size_t launch, std::string_view parameter, const Argument& argument) const;
  /// Changes it in every launch of a kernel.
  void set(const Kernel& kernel, std::size_t parameter, const Argument& argument) const;
  void set(const Kernel& kernel, std::string_view parameter, const Argument& argument) const;
  /// Changes it in every launch that has a parameter of that name.
  void set(std::string_view parameter, const Argument& argument) const;

  /// Makes several changes as one: no replay on another thread sees only some. Of two for one
  /// argument, the later holds.
  void update(std::span<const ArgumentChange> changes) const;
  void update(std::initializer_list<ArgumentChange> changes) const {
    update(std::span(changes.begin(), changes.size()));
  }

  /// Makes every command that uses `a`, or a view of it, use `b`, and the other way round: copies,
  /// fills and transfers too. The two are whole buffers of one size and type. The recording uses at
  /// least one of them, and no image that lies on either.
  void swap_buffers(const RawBuffer& a, const RawBuffer& b) const;

  [[nodiscard]] Device device() const;

 private:
  friend detail::HandleInternals;
  std::shared_ptr<detail::RecordingState> state_;
};

}  // namespace kiln
