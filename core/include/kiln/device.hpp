#pragma once

#include <kiln/export.h>

#include <filesystem>
#include <functional>
#include <future>
#include <kiln/buffer.hpp>
#include <kiln/device_info.hpp>
#include <kiln/image.hpp>
#include <kiln/program.hpp>
#include <kiln/queue.hpp>
#include <kiln/source.hpp>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace kiln {

/// The state of a device's memory pool.
struct PoolStats {
  std::uint64_t used_bytes = 0;  ///< In live buffers and images.
  std::uint64_t peak_bytes = 0;  ///< The most that `used_bytes` has been.
  std::uint64_t held_bytes = 0;  ///< Freed by the application and kept for reuse.
  std::uint64_t hits = 0;        ///< Allocations served from what was held.
  std::uint64_t misses = 0;      ///< Allocations that went to the driver.
};

/// A GPU or CPU, seen through one backend.
class KILN_API Device {
 public:
  Device() = default;
  explicit operator bool() const { return state_ != nullptr; }
  friend bool operator==(const Device&, const Device&) = default;

  [[nodiscard]] const DeviceInfo& info() const;
  [[nodiscard]] const std::string& name() const { return info().name; }
  /// Whether OpenCL C kernels may compute with `half`: `cl_khr_fp16`.
  [[nodiscard]] bool fp16() const;
  /// Empty where the backend does not say.
  [[nodiscard]] std::optional<std::uint64_t> fact(DeviceFact which) const;

  /// Looks in memory, then on disk, and then compiles. Threads and processes that want one program
  /// compile it once. Throws `ErrorCode::build_failed` with the compiler's log.
  [[nodiscard]] Program build(const Source& source) const;
  /// Asks the caches alone.
  [[nodiscard]] std::optional<Program> find_cached(const Source& source) const;
  /// Builds on a pool of threads, one for each core.
  [[nodiscard]] std::future<Program> build_async(Source source) const;
  /// Builds on all cores. If any build fails, the others still finish, and the first failure is
  /// thrown.
  [[nodiscard]] std::vector<Program> build_all(std::span<const Source> sources) const;
  /// Empties the memory cache. Programs that are in use stay valid.
  void clear_memory_cache() const;

  /// Uninitialised memory from the device's pool. Throws `ErrorCode::out_of_memory` only after
  /// emptying the pool.
  template <class T>
  [[nodiscard]] Buffer<T> allocate(std::size_t count) const {
    return Buffer<T>(allocate_bytes(detail::bytes_for(count, sizeof(T)), type_of<T>));
  }
  [[nodiscard]] RawBuffer allocate_bytes(std::size_t bytes, const Type& type = {}) const;

  template <class T>
  [[nodiscard]] Buffer<T> zeros(std::size_t count) const {
    Buffer<T> buffer = allocate<T>(count);
    buffer.template as<std::byte>().fill(std::byte{0});
    return buffer;
  }

  /// A new buffer with a copy of a contiguous range, such as a `std::vector`. Blocks.
  template <class Values>
  [[nodiscard]] auto upload(const Values& values) const {
    auto buffer = allocate<std::remove_cvref_t<decltype(*std::data(values))>>(std::size(values));
    buffer.write({std::data(values), std::size(values)});
    return buffer;
  }

  template <class T>
  [[nodiscard]] HostBuffer<T> allocate_host(std::size_t count) const {
    static_assert(std::is_trivially_copyable_v<T>);
    return {allocate_host_bytes(detail::bytes_for(count, sizeof(T))), count};
  }

  /// The formats and the largest size of a shape. A device without images has no formats.
  [[nodiscard]] const ImageSupport& image_support(ImageShape shape = ImageShape::image2d) const;
  /// An uninitialised image. `access` bounds what kernels may do with it, and the default allows
  /// all that the device has for the format. Throws `ErrorCode::unsupported` for a format that the
  /// device lacks, listing those that it has. It comes from the pool, as a buffer does.
  [[nodiscard]] Image create_image(ImageShape shape, const ImageFormat& format, const Extent3& size,
                                   ImageAccess access = ImageAccess::read_write) const;
  /// An `image1d_buffer` on the memory of `texels`, which it keeps alive. Dropping the last handle
  /// waits for the work on that memory.
  [[nodiscard]] Image create_image(const RawBuffer& texels, const ImageFormat& format,
                                   ImageAccess access = ImageAccess::read_write) const;

  [[nodiscard]] PoolStats pool_stats() const;
  /// Returns held memory to the driver until at most `keep_bytes` remain.
  void trim_pool(std::uint64_t keep_bytes = 0) const;
  /// Bounds what the pool holds; 0 turns it off. Default: an eighth of the device's memory.
  void set_pool_limit(std::uint64_t bytes) const;

  /// The default queue: the same one on every call.
  [[nodiscard]] Queue queue() const;
  [[nodiscard]] Queue create_queue() const;
  /// Waits for every queue of this device.
  void finish() const;

  /// Captures the launches, copies, fills, transfers of this device's `HostBuffer`s and replays
  /// that `commands` gives its queue, without running them. Anything else on that queue throws, as
  /// does keeping it for later. So does a command that this thread gives meanwhile to a buffer or
  /// another queue, which replays would lack, unless it prepares a buffer that `commands` made and
  /// has not yet recorded.
  [[nodiscard]] Recording record(const std::function<void(const Queue&)>& commands) const;

  /// The `CUdevice`, `cl_device_id` or `VkPhysicalDevice`.
  [[nodiscard]] std::uint64_t native_handle() const;
  /// The `CUcontext` (the primary one), `cl_context` or `VkDevice`.
  [[nodiscard]] std::uint64_t native_context() const;
  /// A buffer on another library's `CUdeviceptr` or `cl_mem`, which must belong to this device's
  /// context and outlive the buffer. Dropping the last handle waits for the work that uses it.
  template <class T>
  [[nodiscard]] Buffer<T> wrap_buffer(std::uint64_t handle, std::size_t count) const {
    return Buffer<T>(wrap_bytes(handle, detail::bytes_for(count, sizeof(T)), type_of<T>));
  }
  /// A queue on another library's `CUstream` or in-order `cl_command_queue`, on the same terms.
  [[nodiscard]] Queue wrap_queue(std::uint64_t handle) const;

 private:
  friend detail::HandleInternals;
  [[nodiscard]] std::shared_ptr<void> allocate_host_bytes(std::size_t bytes) const;
  [[nodiscard]] RawBuffer wrap_bytes(std::uint64_t handle, std::size_t bytes,
                                     const Type& type) const;

  std::shared_ptr<detail::DeviceState> state_;
};

struct UnavailableBackend {
  std::string backend;
  std::string reason;
};

struct DeviceList {
  std::vector<DeviceInfo> devices;  ///< Best first.
  std::vector<UnavailableBackend> unavailable;
};

/// Starts every backend that `KILN_BACKENDS` allows. One that fails is listed with its reason.
KILN_API DeviceList list_devices();
/// The same for the backends that `wanted(name)` accepts. The others are not loaded.
KILN_API DeviceList list_devices_of(const std::function<bool(std::string_view)>& wanted);

/// Opens `BACKEND[:INDEX]`, `gpu` or `cpu`; with no selector, `$KILN_DEVICE` or else the best
/// device. Loads only the plugins that it needs, and never falls back to another backend. While a
/// device is open, opening it again gives the same one.
KILN_API Device open_device(std::string_view selector = {});

/// A device on another library's `cl_context` or `CUcontext`, so that the two can share memory.
KILN_API Device wrap_device(std::string_view backend, std::uint64_t native_device,
                            std::uint64_t native_context);

/// Loads the plugin file `kiln-NAME.so` from anywhere, in place of any other backend NAME, and
/// returns NAME. Throws `ErrorCode::unavailable` with the reason.
KILN_API std::string load_plugin(const std::filesystem::path& file);

}  // namespace kiln
