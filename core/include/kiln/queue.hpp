#pragma once

#include <kiln/export.h>

#include <array>
#include <chrono>
#include <kiln/argument.hpp>
#include <kiln/buffer.hpp>
#include <kiln/image.hpp>
#include <kiln/program.hpp>
#include <kiln/range.hpp>
#include <kiln/recording.hpp>
#include <memory>
#include <span>
#include <type_traits>

namespace kiln {

using Seconds = std::chrono::duration<double>;

/// A point in a queue's work.
class KILN_API Event {
 public:
  Event() = default;
  explicit operator bool() const { return state_ != nullptr; }

  /// Blocks until the work before this point has run, and throws if it failed.
  void wait() const;
  [[nodiscard]] bool done() const;

 private:
  friend detail::HandleInternals;
  std::shared_ptr<detail::EventState> state_;
};

/// Device time between two events of one device. Waits for both.
KILN_API Seconds elapsed(const Event& from, const Event& to);

/// Runs commands on a device in the order given. Different queues run independently, unless an
/// event orders them.
///
/// Only `finish` and `time` are sure to block. A command with wrong arguments throws at once and
/// enqueues nothing; a fault on the device is thrown by a later call. Dropping the last handle
/// waits for the queue's work.
class KILN_API Queue {
 public:
  Queue() = default;
  explicit operator bool() const { return state_ != nullptr; }

  /// Checks the arguments against the kernel's parameters (see `Argument`) and enqueues it.
  template <class... Arguments>
  void launch(const Kernel& kernel, const Range& range, const Arguments&... arguments) const {
    launch_with(kernel, range, std::array<Argument, sizeof...(Arguments)>{Argument(arguments)...});
  }
  void launch_with(const Kernel& kernel, const Range& range,
                   std::span<const Argument> arguments) const;

  /// Copies all of `from` into the start of `to`. They must not overlap. If either belongs to
  /// another device, the copy goes through the host and blocks.
  void copy(const RawBuffer& from, const RawBuffer& to) const;

  template <class T>
  void fill(const Buffer<T>& to, const std::type_identity_t<T>& value) const {
    fill_bytes(to, std::as_bytes(std::span(&value, 1)));
  }
  void fill_bytes(const RawBuffer& to, std::span<const std::byte> pattern) const;

  /// Transfers to or from the start of a buffer. The host memory stays borrowed until a later
  /// event or `finish`. Only a `HostBuffer`'s is sure to be transferred in the background, and
  /// only that can be recorded: each replay reads or writes it when it runs.
  template <class T>
  void write_async(const Buffer<T>& to, std::span<const std::type_identity_t<T>> from) const {
    write_bytes_async(to.view(0, from.size()), std::as_bytes(from));
  }
  template <class T>
  void read_async(const Buffer<T>& from, std::span<std::type_identity_t<T>> to) const {
    read_bytes_async(from.view(0, to.size()), std::as_writable_bytes(to));
  }
  void write_bytes_async(const RawBuffer& to, std::span<const std::byte> from) const;
  void read_bytes_async(const RawBuffer& from, std::span<std::byte> to) const;

  /// Copies a rectangle or box of `size` elements. The two buffers have elements of one size, and
  /// a `RawBuffer` of no type has bytes. No element may lie in both rectangles. If either buffer
  /// belongs to another device, the copy goes through the host and blocks.
  void copy_rectangle(const RawBuffer& from, const Placement& from_place, const RawBuffer& to,
                      const Placement& to_place, const Extent3& size) const;
  /// The same to and from the host, whose memory stays borrowed as for `write_async`.
  template <class T>
  void write_rectangle_async(const Buffer<T>& to, const Placement& place,
                             std::span<const std::type_identity_t<T>> from, const Placement& host,
                             const Extent3& size) const {
    write_rectangle_bytes_async(to, place, std::as_bytes(from), host, size);
  }
  template <class T>
  void read_rectangle_async(const Buffer<T>& from, const Placement& place,
                            std::span<std::type_identity_t<T>> to, const Placement& host,
                            const Extent3& size) const {
    read_rectangle_bytes_async(from, place, std::as_writable_bytes(to), host, size);
  }
  void write_rectangle_bytes_async(const RawBuffer& to, const Placement& place,
                                   std::span<const std::byte> from, const Placement& host,
                                   const Extent3& size) const;
  void read_rectangle_bytes_async(const RawBuffer& from, const Placement& place,
                                  std::span<std::byte> to, const Placement& host,
                                  const Extent3& size) const;

  /// Copies a region to `to_origin` in an image of the same format and any shape. The two regions
  /// must not overlap. If either image belongs to another device, the copy goes through the host
  /// and blocks, as it does in the next two.
  void copy_image(const Image& from, const Image& to, const Region& region = {},
                  const Offset3& to_origin = {}) const;
  /// The region's texels lie at the start of the buffer, with no gaps. A view starts at a multiple
  /// of the texel's size.
  void copy_to_image(const RawBuffer& from, const Image& to, const Region& region = {}) const;
  void copy_from_image(const Image& from, const RawBuffer& to, const Region& region = {}) const;
  void fill_image(const Image& to, const Color& color, const Region& region = {}) const;
  /// `Image::write` and `Image::read_into`, with the host memory borrowed as for `write_async`.
  template <class Values>
  void write_image_async(const Image& to, const Values& from, const Region& region = {},
                         const Placement& host = {}) const {
    write_image_bytes_async(to, std::as_bytes(std::span(from)), region, host,
                            detail::element_type<Values>);
  }
  template <class Values>
  void read_image_async(const Image& from, Values&& to, const Region& region = {},
                        const Placement& host = {}) const {
    read_image_bytes_async(from, std::as_writable_bytes(std::span(to)), region, host,
                           detail::element_type<Values>);
  }
  void write_image_bytes_async(const Image& to, std::span<const std::byte> from,
                               const Region& region = {}, const Placement& host = {},
                               const Type& type = {}) const;
  void read_image_bytes_async(const Image& from, std::span<std::byte> to, const Region& region = {},
                              const Placement& host = {}, const Type& type = {}) const;

  void replay(const Recording& recording, std::uint64_t times = 1) const;

  /// An event that ends with the commands given so far. Flushes.
  [[nodiscard]] Event mark() const;
  /// The same without flushing, so that many events can share a batch. Whatever waits for the
  /// event, or asks whether it is done, flushes first.
  [[nodiscard]] Event mark_in_batch() const;
  /// Holds later commands back until `event` has ended. For another device's event, blocks.
  void wait(const Event& event) const;
  /// Hands batched commands to the device without waiting.
  void flush() const;
  void finish() const;

  /// The device time of the commands that `enqueue()` gives this queue.
  template <class Enqueue>
  Seconds time(const Enqueue& enqueue) const {
    const Event start = mark();
    enqueue();
    return elapsed(start, mark());
  }

  [[nodiscard]] Device device() const;
  /// The `CUstream`, `cl_command_queue` or `VkQueue`, valid while this handle lives. Flushes.
  [[nodiscard]] std::uint64_t native_handle() const;

 private:
  friend detail::HandleInternals;
  std::shared_ptr<detail::QueueState> state_;
};

}  // namespace kiln
