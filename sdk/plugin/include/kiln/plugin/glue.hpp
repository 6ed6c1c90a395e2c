#pragma once

#include <kiln/backend/convert.hpp>
#include <kiln/backend/interfaces.hpp>
#include <kiln/plugin/host.hpp>

// The C function table behind `KILN_EXPORT_PLUGIN`. Each handle is a `backend::Object*`.
namespace kiln::plugin::detail {

using backend::from_abi;
using backend::from_handle;
using backend::write_to;

inline auto& object(kiln_abi_backend* handle) { return from_handle<backend::Backend>(handle); }
inline auto& object(kiln_abi_device* handle) { return from_handle<backend::Device>(handle); }
inline auto& object(kiln_abi_buffer* handle) { return from_handle<backend::Buffer>(handle); }
inline auto& object(kiln_abi_queue* handle) { return from_handle<backend::Queue>(handle); }
inline auto& object(kiln_abi_event* handle) { return from_handle<backend::Event>(handle); }
inline auto& object(kiln_abi_program* handle) { return from_handle<backend::Program>(handle); }
inline auto& object(kiln_abi_kernel* handle) { return from_handle<backend::Kernel>(handle); }
inline auto& object(kiln_abi_recording* handle) { return from_handle<backend::Recording>(handle); }

inline backend::Device* device_or_null(kiln_abi_device* handle) {
  return handle != nullptr ? &object(handle) : nullptr;
}

template <class Body>
kiln_abi_status guard(const Body& body) noexcept {
  return backend::catch_into(host->set_error, body);
}

/// Hands `owned` to the core. Null means that the plugin lacks the feature.
template <class Handle>
kiln_abi_status release(std::unique_ptr<backend::Object> owned, Handle** handle) {
  *handle = reinterpret_cast<Handle*>(owned.release());
  return *handle != nullptr ? KILN_ABI_OK : KILN_ABI_ABSENT;
}

template <class Handle>
void destroy(Handle* handle) noexcept {
  delete reinterpret_cast<backend::Object*>(handle);
}

template <class Use>
kiln_abi_status with_cache(kiln_abi_backend* self, const Use& use) noexcept {
  const backend::Cache* cache = object(self).cache();
  return cache != nullptr ? guard([&] { use(*cache); }) : KILN_ABI_ABSENT;
}

inline void add_build_entries(kiln_abi_plugin& table) {
  table.compile = [](auto* self, auto* device, auto target, const auto* snapshot, const auto* out) {
    return guard([&] {
      write_to(out,
               object(self).compile(device_or_null(device), from_abi(target), from_abi(*snapshot)));
    });
  };
  table.resolve_target = [](auto* self, auto name, const auto* out) {
    return guard([&] {
      const std::optional<std::string> target = object(self).resolve_target(from_abi(name));
      if (target) write_to(out, *target);
      return target ? KILN_ABI_OK : KILN_ABI_ABSENT;
    });
  };
  table.cache_toolchain = [](auto* self, auto* device, auto language, const auto* out) {
    return with_cache(self, [&](const backend::Cache& cache) {
      write_to(out, cache.toolchain(device_or_null(device), from_abi(language)));
    });
  };
  table.cache_rank = [](auto* self, auto device_target, auto binary_target, auto* rank) {
    return with_cache(self, [&](const backend::Cache& cache) {
      *rank = cache.rank(from_abi(device_target), from_abi(binary_target));
    });
  };
  table.cache_check = [](auto* self, auto binary) {
    return with_cache(self, [&](const backend::Cache& cache) { cache.check(from_abi(binary)); });
  };
  table.program_load = [](auto* device, auto binary, auto** out) {
    return guard([&] { return release(object(device).load(from_abi(binary)), out); });
  };
  table.program_destroy = destroy;
  table.program_variable = [](auto* program, const auto* info, auto** buffer, auto* offset) {
    return guard([&] {
      const backend::VariablePlace place = object(program).find_variable(from_abi(*info));
      *buffer = reinterpret_cast<kiln_abi_buffer*>(static_cast<backend::Object*>(place.buffer));
      *offset = place.offset;
      return place.buffer != nullptr ? KILN_ABI_OK : KILN_ABI_ABSENT;
    });
  };
  table.kernel_create = [](auto* program, const auto* info, auto** out, auto* max_group_size) {
    return guard([&] {
      const backend::KernelInfo described = from_abi(*info);
      backend::check_parameter_kinds(described, "this plugin");
      std::unique_ptr<backend::Kernel> kernel = object(program).create_kernel(described);
      if (kernel) *max_group_size = kernel->max_group_size();
      return release(std::move(kernel), out);
    });
  };
  table.kernel_destroy = destroy;
  table.kernel_code = [](auto* kernel, const auto* out) {
    return guard([&] { write_to(out, object(kernel).code()); });
  };
  table.binary_code = [](auto* self, auto binary, const auto* kernel, const auto* out) {
    return guard([&] { write_to(out, object(self).code_in(from_abi(binary), from_abi(*kernel))); });
  };
}

inline void add_device_entries(kiln_abi_plugin& table) {
  table.list_devices = [](auto* self, const auto* out) {
    return guard([&] {
      for (const DeviceInfo& info : object(self).list_devices()) write_to(out, info);
    });
  };
  table.device_open = [](auto* self, auto index, auto** out) {
    return guard([&] { return release(object(self).open(index), out); });
  };
  table.device_close = destroy;
  table.device_abilities = [](auto* device, auto* out) {
    return guard([&] {
      *out = (object(device).has_fp16() ? unsigned{KILN_ABI_ABILITY_FP16} : 0U) |
             (object(device).has_image_handles() ? unsigned{KILN_ABI_ABILITY_IMAGE_HANDLES} : 0U) |
             (object(device).records_pinned_transfers() ? unsigned{KILN_ABI_ABILITY_RECORDS_PINNED}
                                                        : 0U);
    });
  };
  table.device_fact = [](auto* device, std::uint32_t which, auto* out) {
    return guard([&] {
      const std::optional<std::uint64_t> fact = object(device).fact(DeviceFact{which});
      *out = fact.value_or(0);
      return fact ? KILN_ABI_OK : KILN_ABI_ABSENT;
    });
  };
  table.device_save = [](auto* device) {
    try {
      object(device).save();
    } catch (const std::exception& error) {
      log_warning(error.what());
    }
  };
  table.buffer_create = [](auto* device, auto bytes, auto** out) {
    return guard([&] { return release(object(device).allocate(bytes), out); });
  };
  table.buffer_destroy = destroy;
  table.host_allocate = [](auto* device, auto bytes, void** out) {
    return guard([&] {
      *out = object(device).allocate_host(bytes);
      return *out != nullptr ? KILN_ABI_OK : KILN_ABI_ABSENT;
    });
  };
  table.host_free = [](auto* device, void* memory) {
    guard([&] { object(device).free_host(memory); });
  };
  table.host_wants_staging = [](auto* device, const void* memory, auto bytes, auto* out) {
    return guard([&] {
      const std::optional<bool> wanted = object(device).wants_staging(memory, bytes);
      *out = wanted.value_or(false);
      return wanted ? KILN_ABI_OK : KILN_ABI_ABSENT;
    });
  };
}

inline void add_queue_entries(kiln_abi_plugin& table) {
  table.queue_create = [](auto* device, auto** out) {
    return guard([&] { return release(object(device).create_queue(), out); });
  };
  table.queue_destroy = destroy;
  table.queue_launch = [](auto* queue, const auto* launch) {
    return guard([&] {
      if (launch->size >= sizeof *launch) [[likely]]
        return object(queue).launch(*launch);
      object(queue).launch(backend::known_fields(*launch));
    });
  };
  table.queue_write = [](auto* queue, auto* to, auto offset, const void* from, auto bytes) {
    return guard([&] { object(queue).write(object(to), offset, from, bytes); });
  };
  table.queue_read = [](auto* queue, auto* from, auto offset, void* to, auto bytes) {
    return guard([&] { object(queue).read(object(from), offset, to, bytes); });
  };
  table.queue_copy = [](auto* queue, auto* from, auto from_offset, auto* to, auto to_offset,
                        auto bytes) {
    return guard(
        [&] { object(queue).copy(object(from), from_offset, object(to), to_offset, bytes); });
  };
  table.queue_fill = [](auto* queue, auto* to, auto offset, auto bytes, auto pattern, auto width) {
    return guard([&] { object(queue).fill(object(to), offset, bytes, pattern, width); });
  };
  table.queue_finish = [](auto* queue) { return guard([&] { object(queue).finish(); }); };
  table.queue_settle = [](auto* queue) { return guard([&] { object(queue).settle(); }); };
  table.queue_flush = [](auto* queue) { return guard([&] { object(queue).flush(); }); };
}

inline void add_event_entries(kiln_abi_plugin& table) {
  table.queue_mark = [](auto* queue, auto** out) {
    return guard([&] { return release(object(queue).mark(), out); });
  };
  table.queue_mark_in_batch = [](auto* queue, auto** out) {
    return guard([&] { return release(object(queue).mark_in_batch(), out); });
  };
  table.queue_wait = [](auto* queue, auto* event) {
    return guard([&] { object(queue).wait(object(event)); });
  };
  table.event_wait = [](auto* event) { return guard([&] { object(event).wait(); }); };
  table.event_query = [](auto* event, auto* done) {
    return guard([&] { *done = object(event).done(); });
  };
  table.event_elapsed = [](auto* from, auto* to, auto* nanoseconds) {
    return guard([&] { *nanoseconds = object(to).nanoseconds_since(object(from)); });
  };
  table.event_destroy = destroy;
}

inline void add_recording_entries(kiln_abi_plugin& table) {
  table.record_begin = [](auto* device, auto** out) {
    return guard([&] { return release(object(device).begin_recording(), out); });
  };
  table.record_end = [](auto* queue, auto** out) {
    return guard([&] { return release(object(queue).end_recording(), out); });
  };
  table.queue_replay = [](auto* queue, auto* recording, auto times) {
    return guard([&] { object(queue).replay(object(recording), times); });
  };
  table.recording_destroy = destroy;
  table.launch_check = [](const auto* launch) {
    return guard([&] {
      const bool checked = object(launch->kernel).check_launch(backend::known_fields(*launch));
      return checked ? KILN_ABI_OK : KILN_ABI_ABSENT;
    });
  };
  table.recording_update = [](auto* recording, auto index, const auto* launch) {
    return guard([&] {
      const bool updated = object(recording).update_launch(index, backend::known_fields(*launch));
      return updated ? KILN_ABI_OK : KILN_ABI_ABSENT;
    });
  };
}

inline void add_image_entries(kiln_abi_plugin& table) {
  table.image_support = [](auto* device, std::uint32_t shape, const auto* out) {
    return guard([&] {
      if (shape >= image_shapes.size()) return;
      write_to(out, object(device).image_support(ImageShape{shape}));
    });
  };
  table.image_create = [](auto* device, const kiln_abi_image_info* info, auto** out) {
    return guard([&] {
      const SupportedFormat format = from_abi(info->format);
      backend::Buffer* buffer = info->buffer != nullptr ? &object(info->buffer) : nullptr;
      return release(
          object(device).create_image({ImageShape{info->shape}, format.format, format.accesses,
                                       std::to_array(info->extent), buffer, info->offset}),
          out);
    });
  };
  table.image_destroy = destroy;
  table.queue_transfer = [](auto* queue, const auto* transfer) {
    return guard([&] { return object(queue).transfer(*transfer) ? KILN_ABI_OK : KILN_ABI_ABSENT; });
  };
}

inline backend::NativeHandle native_handle(std::uint32_t which, void* handle) {
  switch (which) {
    case KILN_ABI_NATIVE_DEVICE:
      return from_handle<backend::Device>(handle).native_device();
    case KILN_ABI_NATIVE_CONTEXT:
      return from_handle<backend::Device>(handle).native_context();
    case KILN_ABI_NATIVE_QUEUE:
      return from_handle<backend::Queue>(handle).native_handle();
    case KILN_ABI_NATIVE_BUFFER:
      return from_handle<backend::Buffer>(handle).native_handle();
    default:
      return {};
  }
}

inline void add_native_entries(kiln_abi_plugin& table) {
  table.native_handle = [](auto which, void* handle, auto* out) {
    return guard([&] {
      const backend::NativeHandle native = native_handle(which, handle);
      *out = native.value_or(0);
      return native ? KILN_ABI_OK : KILN_ABI_ABSENT;
    });
  };
  table.device_wrap = [](auto* self, auto native_device, auto context, auto* index, auto** out) {
    return guard([&] {
      auto wrapped = object(self).wrap(native_device, context);
      *index = wrapped.second;
      return release(std::move(wrapped.first), out);
    });
  };
  table.buffer_wrap = [](auto* device, auto handle, auto bytes, auto** out) {
    return guard([&] { return release(object(device).wrap_buffer(handle, bytes), out); });
  };
  table.queue_wrap = [](auto* device, auto handle, auto** out) {
    return guard([&] { return release(object(device).wrap_queue(handle), out); });
  };
}

template <class BackendClass>
kiln_abi_plugin make_table() {
  kiln_abi_plugin table{sizeof table, KILN_ABI_MAJOR, KILN_ABI_MINOR};
  table.start = [](const kiln_abi_host* services, kiln_abi_backend** out) {
    static const kiln_abi_host known = backend::known_fields(*services);
    host = &known;
    return guard([&] { return release(std::make_unique<BackendClass>(), out); });
  };
  add_build_entries(table);
  add_device_entries(table);
  add_queue_entries(table);
  add_event_entries(table);
  add_recording_entries(table);
  add_image_entries(table);
  add_native_entries(table);
  return table;
}

}  // namespace kiln::plugin::detail
