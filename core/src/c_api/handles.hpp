#pragma once

#include <atomic>
#include <kiln/kiln.hpp>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "c_api/arena.hpp"

// What the C API's handles are, and how its functions check them.
namespace kiln::c_api {

/// The start of every handle, by which a pointer to anything else is known.
struct Handle {
  static constexpr std::uint64_t live = 0xA11C'E0F0'4B1C'7E57;
  static constexpr std::uint64_t released = ~live;

  std::uint64_t mark;
  const char* kind;  ///< The `noun` of its type.
  mutable std::atomic<std::size_t> owners = 1;
};

inline bool is_live(const void* pointer, const char* noun) {
  const auto* found = static_cast<const Handle*>(pointer);
  return found->mark == Handle::live && found->kind == noun;
}

[[noreturn]] void refuse_handle(const void* pointer, const char* name, const char* noun);

template <class T>
T* required(T* pointer, const char* name) {
  if (pointer == nullptr) refuse_null(name);
  if constexpr (std::is_base_of_v<Handle, T>) {
    if (!is_live(pointer, T::noun)) refuse_handle(pointer, name, T::noun);
  }
  return pointer;
}

template <class T>
std::span<T> required_array(T* items, std::size_t count, const char* name) {
  if (items == nullptr && count != 0) refuse_null(name);
  return {items, count};
}

template <class T, class... Members>
T* make(Members&&... members) {
  return new T{{Handle::live, T::noun}, std::forward<Members>(members)...};
}

/// Whether that was the last owner. Logs what is wrong with a bad handle.
bool drop_owner(const void* handle, const char* noun) noexcept;
/// Marks the memory of a destroyed handle, and keeps it for a while so that a use is noticed.
void retire(void* memory, const char* noun) noexcept;

template <class T>
void release(T* handle) noexcept {
  if (!drop_owner(handle, T::noun)) return;
  handle->~T();
  retire(handle, T::noun);
}

/// A handle that Kiln itself releases, such as one that a callback borrows.
template <class T>
struct Releaser {
  void operator()(T* handle) const { release(handle); }
};
template <class T>
using Owned = std::unique_ptr<T, Releaser<T>>;

kiln_device_info to_c(Arena& arena, const DeviceInfo& info);

}  // namespace kiln::c_api

/// The pointer itself, unless it is null or a bad handle: that throws, with its name.
#define KILN_REQUIRED(pointer) kiln::c_api::required(pointer, "'" #pointer "'")
/// A span, which may be null if it is empty.
#define KILN_ARRAY(items, count) kiln::c_api::required_array(items, count, "'" #items "'")

struct kiln_device_list : kiln::c_api::Handle {
  static constexpr char noun[] = "kiln_device_list";
  kiln::c_api::Arena arena;
  std::vector<kiln_device_info> infos;
  std::string unavailable;
};

struct kiln_device : kiln::c_api::Handle {
  static constexpr char noun[] = "kiln_device";
  kiln::Device device;
  kiln::c_api::Arena arena;
  kiln_device_info info = to_c(arena, device.info());
};

struct kiln_source : kiln::c_api::Handle {
  static constexpr char noun[] = "kiln_source";
  kiln::Source source;
};

struct kiln_build : kiln::c_api::Handle {
  static constexpr char noun[] = "kiln_build";
  std::shared_future<kiln::Program> program;
};

struct kiln_bundle : kiln::c_api::Handle {
  static constexpr char noun[] = "kiln_bundle";
  kiln::Bundle bundle;
};

struct kiln_program : kiln::c_api::Handle {
  static constexpr char noun[] = "kiln_program";
  kiln::Program program;
  std::vector<std::string> variable_names = program.variable_names();
};

struct kiln_kernel : kiln::c_api::Handle {
  static constexpr char noun[] = "kiln_kernel";
  kiln::Kernel kernel;
  mutable std::mutex code_mutex;
  mutable std::optional<std::string> code;  ///< Fetched on first use.
};

struct kiln_buffer : kiln::c_api::Handle {
  static constexpr char noun[] = "kiln_buffer";
  kiln::RawBuffer buffer;
};

struct kiln_host_buffer : kiln::c_api::Handle {
  static constexpr char noun[] = "kiln_host_buffer";
  kiln::HostBuffer<std::byte> bytes;
  std::size_t count;
};

struct kiln_image : kiln::c_api::Handle {
  static constexpr char noun[] = "kiln_image";
  kiln::Image image;
};

struct kiln_queue : kiln::c_api::Handle {
  static constexpr char noun[] = "kiln_queue";
  kiln::Queue queue;
};

struct kiln_event : kiln::c_api::Handle {
  static constexpr char noun[] = "kiln_event";
  kiln::Event event;
};

struct kiln_recording : kiln::c_api::Handle {
  static constexpr char noun[] = "kiln_recording";
  kiln::Recording recording;
};
