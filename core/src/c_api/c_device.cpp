#include "c_api/convert.hpp"

using namespace kiln::c_api;

kiln_device_info kiln::c_api::to_c(Arena& arena, const DeviceInfo& info) {
  const auto [x, y, z] = info.max_group_extent;
  return {.selector = arena.text(info.selector),
          .backend = arena.text(info.backend),
          .name = arena.text(info.name),
          .driver = arena.text(info.driver),
          .type = literal(to_string(info.type)),
          .memory = info.memory,
          .max_allocation = info.max_allocation,
          .local_memory = info.local_memory,
          .view_alignment = info.view_alignment,
          .max_group_size = info.max_group_size,
          .compute_units = info.compute_units,
          .fp64 = info.fp64,
          .uuid = arena.text(info.uuid),
          .target = arena.text(info.target),
          .languages = arena.strings(info.languages),
          .sub_group_size = info.sub_group_size,
          .max_group_extent = {x, y, z},
          .int64_atomics = info.int64_atomics};
}

namespace {

static_assert(static_cast<int>(kiln::DeviceFact::kernel_time_limit) == KILN_FACT_KERNEL_TIME_LIMIT);

kiln_device_list* new_device_list(const kiln::DeviceList& list) {
  Owned<kiln_device_list> made(make<kiln_device_list>());
  for (const kiln::DeviceInfo& info : list.devices) made->infos.push_back(to_c(made->arena, info));
  for (const auto& [backend, reason] : list.unavailable) {
    made->unavailable += fmt::format("{}: {}\n", backend, reason);
  }
  return made.release();
}

}  // namespace

kiln_status kiln_plugin_load(const char* file, char** backend) {
  return handing_over(backend, [&] { return kiln::load_plugin(KILN_REQUIRED(file)); });
}

kiln_status kiln_device_list_create(kiln_device_list** list) {
  return giving(list, [&] { return new_device_list(kiln::list_devices()); });
}

kiln_status kiln_device_list_create_of(const char* const* backends, size_t count,
                                       kiln_device_list** list) {
  return giving(list, [&] {
    std::vector<std::string_view> wanted;
    for (const char* backend : KILN_ARRAY(backends, count))
      wanted.emplace_back(KILN_REQUIRED(backend));
    return new_device_list(kiln::list_devices_of(
        [&](std::string_view name) { return std::ranges::count(wanted, name) != 0; }));
  });
}

kiln_status kiln_device_list_count(const kiln_device_list* list, size_t* count) {
  return giving(count, [&] { return KILN_REQUIRED(list)->infos.size(); });
}

kiln_status kiln_device_list_get(const kiln_device_list* list, size_t index,
                                 const kiln_device_info** info) {
  return giving(info, [&] {
    if (index < KILN_REQUIRED(list)->infos.size()) return &list->infos[index];
    throw kiln::Error(
        kiln::ErrorCode::not_found,
        fmt::format("there is no device {}: the list holds {}", index, list->infos.size()));
  });
}

kiln_status kiln_device_list_unavailable(const kiln_device_list* list, const char** reasons) {
  return giving(reasons, [&] { return KILN_REQUIRED(list)->unavailable.c_str(); });
}

void kiln_device_list_release(kiln_device_list* list) { release(list); }

kiln_status kiln_device_open(const char* selector, kiln_device** device) {
  return giving(device, [&] {
    return make<kiln_device>(kiln::open_device(selector != nullptr ? selector : ""));
  });
}

kiln_status kiln_device_wrap(const char* backend, uint64_t native_device, uint64_t native_context,
                             kiln_device** device) {
  return giving(device, [&] {
    return make<kiln_device>(
        kiln::wrap_device(KILN_REQUIRED(backend), native_device, native_context));
  });
}

kiln_status kiln_device_equal(const kiln_device* device, const kiln_device* other, int* equal) {
  return giving(equal,
                [&] { return KILN_REQUIRED(device)->device == KILN_REQUIRED(other)->device; });
}

kiln_status kiln_device_get_info(const kiln_device* device, const kiln_device_info** info) {
  return giving(info, [&] { return &KILN_REQUIRED(device)->info; });
}

kiln_status kiln_device_fp16(const kiln_device* device, int* fp16) {
  return giving(fp16, [&] { return KILN_REQUIRED(device)->device.fp16() ? 1 : 0; });
}

kiln_status kiln_device_fact(const kiln_device* device, kiln_fact which, uint64_t* value) {
  return giving(value, [&] {
    const auto fact = KILN_REQUIRED(device)->device.fact(
        enum_from_c(which, kiln::DeviceFact::kernel_time_limit, "kiln_fact"));
    if (fact) return *fact;
    throw kiln::Error(kiln::ErrorCode::not_found,
                      fmt::format("{} does not give fact {}", device->info.selector, +which));
  });
}

kiln_status kiln_device_native_handle(const kiln_device* device, uint64_t* handle) {
  return giving(handle, [&] { return KILN_REQUIRED(device)->device.native_handle(); });
}

kiln_status kiln_device_native_context(const kiln_device* device, uint64_t* context) {
  return giving(context, [&] { return KILN_REQUIRED(device)->device.native_context(); });
}

kiln_status kiln_device_finish(const kiln_device* device) {
  return guarded([&] { KILN_REQUIRED(device)->device.finish(); });
}

kiln_status kiln_device_clear_memory_cache(const kiln_device* device) {
  return guarded([&] { KILN_REQUIRED(device)->device.clear_memory_cache(); });
}

kiln_status kiln_device_pool_stats(const kiln_device* device, kiln_pool_stats* stats) {
  return giving(stats, [&] {
    const auto [used, peak, held, hits, misses] = KILN_REQUIRED(device)->device.pool_stats();
    return kiln_pool_stats{used, peak, held, hits, misses};
  });
}

kiln_status kiln_device_trim_pool(const kiln_device* device, uint64_t keep_bytes) {
  return guarded([&] { KILN_REQUIRED(device)->device.trim_pool(keep_bytes); });
}

kiln_status kiln_device_set_pool_limit(const kiln_device* device, uint64_t bytes) {
  return guarded([&] { KILN_REQUIRED(device)->device.set_pool_limit(bytes); });
}

void kiln_device_release(kiln_device* device) { release(device); }
