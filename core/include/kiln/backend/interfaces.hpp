#pragma once

#include <kiln/backend/abi.h>

#include <kiln/backend/binary.hpp>
#include <kiln/backend/snapshot.hpp>
#include <kiln/device_info.hpp>
#include <kiln/error.hpp>
#include <kiln/image_format.hpp>

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// What a plugin written in C++ implements. `KILN_EXPORT_PLUGIN` puts these classes behind the C
// ABI, and kiln/backend/abi.h states what the core guarantees about arguments, threads and
// lifetimes. Functions report failure by throwing `kiln::Error`. A function with a body is
// optional: left as it is, the core uses its own fallback.
namespace kiln::backend {

class Object {
 public:
  Object() = default;
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;
  virtual ~Object() = default;
};

/// The API's own handle, as a number; empty where there is none to give.
using NativeHandle = std::optional<std::uint64_t>;

class Buffer : public Object {
 public:
  [[nodiscard]] virtual NativeHandle native_handle() const { return {}; }
};

/// What `Device::create_image` is asked for. The core has checked it against `ImageSupport`.
struct ImageInfo {
  ImageShape shape;
  ImageFormat format;
  std::uint32_t accesses;  ///< Some or all of the format's `SupportedFormat::accesses`.
  Size3 size;
  Buffer* buffer;  ///< For `ImageShape::image1d_buffer`, whose texels start at `offset`.
  std::uint64_t offset;
};

class Image : public Object {};

/// Where a program's variable lies. The program owns the buffer.
struct VariablePlace {
  Buffer* buffer = nullptr;
  std::uint64_t offset = 0;
};

/// Launches cross the ABI as they are, so that they cost no conversion.
using Launch = kiln_abi_launch;
using Argument = kiln_abi_argument;

class Kernel : public Object {
 public:
  /// The most work-items that one group of this kernel may have.
  [[nodiscard]] virtual std::uint32_t max_group_size() const = 0;
  /// The compiled code, as text where the API has any.
  [[nodiscard]] virtual std::string code() const { return {}; }
  /// Throws what `Queue::launch` would for a launch that only the plugin knows to be wrong. Called
  /// from any thread, before a recorded launch is changed. False leaves that to the core's
  /// fallback.
  virtual bool check_launch(const Launch& /*launch*/) { return false; }
};

/// A binary loaded on one device.
class Program : public Object {
 public:
  /// Called once for each kernel that `Backend::compile` reported, right after loading.
  virtual std::unique_ptr<Kernel> create_kernel(const KernelInfo& info) = 0;
  /// Called at most once for each variable that `Backend::compile` reported, one call at a time.
  virtual VariablePlace find_variable(const VariableInfo& /*info*/) { return {}; }
};

class Event : public Object {
 public:
  virtual void wait() = 0;
  virtual bool done() = 0;
  /// Device time since `earlier`. Both events have finished.
  virtual std::int64_t nanoseconds_since(Event& earlier) = 0;
};

class Recording : public Object {
 public:
  /// Gives new arguments to its launch number `index`, without changing the replays that are
  /// pending. Returns false, having done nothing, to leave the launch to the core's fallback.
  virtual bool update_launch(std::uint64_t /*index*/, const Launch& /*launch*/) { return false; }
};

/// The plugin's own class behind a handle in a launch.
template <class T, class Handle>
T& from_handle(Handle* handle) {
  return static_cast<T&>(*reinterpret_cast<Object*>(handle));
}

inline std::span<const Argument> arguments_of(const Launch& launch) {
  return {launch.arguments, launch.argument_count};
}

/// The plugin's own class behind an argument of the kind `KILN_ABI_PARAMETER_IMAGE`.
template <class T>
T& image_of(const Argument& argument) {
  return from_handle<T>(const_cast<void*>(argument.value));
}
inline ImageAccess access_of(const Argument& argument) {
  return static_cast<ImageAccess>(argument.bytes);
}
/// Of a sampler argument, or of an image that is to be a texture object.
inline Sampler sampler_of(const Argument& argument) { return Sampler::from_bits(argument.offset); }

/// Transfers cross as they are too. `from_handle` gives the objects in them.
using Transfer = kiln_abi_transfer;
using Place = kiln_abi_place;

/// Runs commands in order; each sees the writes of those before it. Any command may return before
/// it has run, and host memory stays borrowed until then.
class Queue : public Object {
 public:
  virtual void launch(const Launch& launch) = 0;
  virtual void write(Buffer& to, std::uint64_t offset, const void* from, std::uint64_t bytes) = 0;
  virtual void read(Buffer& from, std::uint64_t offset, void* to, std::uint64_t bytes) = 0;
  virtual void copy(Buffer& from, std::uint64_t from_offset, Buffer& to, std::uint64_t to_offset,
                    std::uint64_t bytes) = 0;
  /// Repeats the low `width` (1, 2 or 4) bytes of `pattern`.
  virtual void fill(Buffer& to, std::uint64_t offset, std::uint64_t bytes, std::uint32_t pattern,
                    std::uint32_t width) = 0;
  virtual void finish() = 0;

  /// Hands batched commands to the device without waiting.
  virtual void flush() {}
  /// Flushes, and returns an event that ends with the commands so far. Comes with `wait`.
  virtual std::unique_ptr<Event> mark() { return nullptr; }
  /// Holds later commands back until the event has ended.
  virtual void wait(Event&) { throw missing("wait"); }
  /// Called on a queue from `Device::begin_recording`, and comes with it and `replay`. Null leaves
  /// these commands to the core's fallback.
  virtual std::unique_ptr<Recording> end_recording() { throw missing("end_recording"); }
  virtual void replay(Recording&, std::uint64_t /*times*/) { throw missing("replay"); }
  [[nodiscard]] virtual NativeHandle native_handle() const { return {}; }
  /// `finish`, but leaves `ErrorCode::execution_failed` for the next one. Only for a queue whose
  /// `read` refuses what failed work wrote.
  virtual void settle() { finish(); }
  /// Moves a box between images, buffers and the host. Returns false, having done nothing, to leave
  /// one that has no image to the core, which then moves each row.
  virtual bool transfer(const Transfer& /*transfer*/) { return false; }
  /// `mark` without its flush, for a queue that batches. The core flushes before it uses the event.
  virtual std::unique_ptr<Event> mark_in_batch() { return nullptr; }

 private:
  static Error missing(const std::string& name) {
    return {ErrorCode::internal, "the plugin does not implement Queue::" + name};
  }
};

class Device : public Object {
 public:
  /// Throws `ErrorCode::out_of_memory` when full; the core then empties its pool and tries again.
  virtual std::unique_ptr<Buffer> allocate(std::uint64_t bytes) = 0;
  virtual std::unique_ptr<Queue> create_queue() = 0;
  /// Takes a `Binary::image`. If this throws on a cached one, the core compiles again.
  virtual std::unique_ptr<Program> load(std::string_view binary) = 0;

  /// A queue that captures launches, copies, fills and transfers instead of running them.
  virtual std::unique_ptr<Queue> begin_recording() { return nullptr; }
  /// Pinned host memory, aligned to 128 bytes.
  virtual void* allocate_host(std::uint64_t /*bytes*/) { return nullptr; }
  virtual void free_host(void* /*memory*/) {}
  /// Whether the core should pass a transfer of over 4 MiB of other memory through pinned memory,
  /// on several threads. With no answer it does on a discrete GPU, for large ones.
  [[nodiscard]] virtual std::optional<bool> wants_staging(const void* /*memory*/,
                                                          std::uint64_t /*bytes*/) const {
    return {};
  }

  [[nodiscard]] virtual NativeHandle native_device() const { return {}; }
  [[nodiscard]] virtual NativeHandle native_context() const { return {}; }
  virtual std::unique_ptr<Buffer> wrap_buffer(std::uint64_t /*handle*/, std::uint64_t /*bytes*/) {
    return nullptr;
  }
  virtual std::unique_ptr<Queue> wrap_queue(std::uint64_t /*handle*/) { return nullptr; }

  /// Stores whatever closing the device would store. Called at exit, when no destructor runs.
  virtual void save() {}

  /// Whether OpenCL C has `cl_khr_fp16`.
  [[nodiscard]] virtual bool has_fp16() const { return false; }
  /// Whether kernels that are not OpenCL C take images for 8-byte integers; see
  /// `kiln_abi_argument`.
  [[nodiscard]] virtual bool has_image_handles() const { return false; }
  /// Called once for each shape. A format that is listed comes with `create_image` and
  /// `Queue::transfer`.
  [[nodiscard]] virtual ImageSupport image_support(ImageShape /*shape*/) const { return {}; }
  /// Throws `ErrorCode::out_of_memory` as `allocate` does.
  virtual std::unique_ptr<Image> create_image(const ImageInfo& /*info*/) { return nullptr; }
  /// A later core may ask for a fact that this header does not name.
  [[nodiscard]] virtual std::optional<std::uint64_t> fact(DeviceFact /*which*/) const { return {}; }
  /// Whether a queue from `begin_recording` also captures transfers of memory from `allocate_host`.
  [[nodiscard]] virtual bool records_pinned_transfers() const { return false; }
};

/// A plugin's part in disk caching: what identifies a binary, and which ones may be loaded. The
/// core's store does the files, checksums, locks and eviction.
class Cache : public Object {
 public:
  /// Names the driver and compiler builds, one `NAME=IDENTITY` a line, without loading the
  /// compiler. The core adds the plugin's own file and, for OpenCL C, `kiln-clc`. `device` is null
  /// when building ahead of time.
  [[nodiscard]] virtual std::string toolchain(Device* device, std::string_view language) const = 0;
  /// How well a binary built for one target suits a device: 0 for not at all, more for better.
  [[nodiscard]] virtual std::uint32_t rank(std::string_view device_target,
                                           std::string_view binary_target) const = 0;
  /// Throws unless a stored `Binary::image`, whose checksum was right, may be handed to the driver.
  virtual void check(std::string_view binary) const = 0;
};

/// One for each plugin and process. Its constructor should not touch the driver: `compile` may be
/// used on a machine that has none.
class Backend : public Object {
 public:
  /// Called once. Throws `ErrorCode::unavailable`, with the reason, if there is no device.
  virtual std::vector<DeviceInfo> list_devices() = 0;
  virtual std::unique_ptr<Device> open(std::uint32_t index) = 0;
  /// Throws `ErrorCode::build_failed` with the compiler's log. `device` is null when building
  /// ahead of time for a target from `resolve_target`.
  virtual Binary compile(Device* device, std::string_view target, const Snapshot& snapshot) = 0;

  /// Null for the default: binaries depend on the plugin's file and suit only their own target.
  [[nodiscard]] virtual const Cache* cache() const { return nullptr; }
  /// Turns the name in `BACKEND:NAME`, which may be empty, into a target that needs no device.
  virtual std::optional<std::string> resolve_target(std::string_view /*name*/) { return {}; }
  /// A device on another library's context, and its index among the listed devices.
  virtual std::pair<std::unique_ptr<Device>, std::uint32_t> wrap(std::uint64_t /*device*/,
                                                                 std::uint64_t /*context*/) {
    return {};
  }
  /// `Kernel::code`, from a `Binary::image` that no device has loaded.
  [[nodiscard]] virtual std::string code_in(std::string_view /*binary*/,
                                            const KernelInfo& /*kernel*/) const {
    return {};
  }
};

}  // namespace kiln::backend
