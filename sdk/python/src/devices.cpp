#include "module.hpp"

namespace kiln::python {
namespace {

/// In the order of `kiln.DeviceInfo`'s fields.
py::tuple tuple_of(const DeviceInfo& info) {
  const auto& [x, y, z] = info.max_group_extent;
  return py::make_tuple(
      info.selector, info.backend, text(info.name), text(info.driver), info.uuid, text(info.target),
      py::tuple(py::cast(info.languages)), to_string(info.type), info.compute_units,
      info.sub_group_size, info.max_group_size, py::make_tuple(x, y, z), info.view_alignment,
      info.fp64, info.int64_atomics, info.memory, info.max_allocation, info.local_memory);
}

py::tuple device_lists(const std::optional<std::vector<std::string>>& backends) {
  const DeviceList found = call_unlocked([&] {
    return list_devices_of([&](std::string_view name) {
      return !backends || std::ranges::find(*backends, name) != backends->end();
    });
  });
  py::list devices;
  for (const DeviceInfo& info : found.devices) devices.append(tuple_of(info));
  py::dict unavailable;
  for (const auto& [backend, reason] : found.unavailable) unavailable[text(backend)] = text(reason);
  return py::make_tuple(devices, unavailable);
}

}  // namespace

void bind_devices(py::module_& module) {
  define_handle<Device>(module);
  module.attr("version") = version();
  module.def("list_devices", device_lists);
  module.def("open_device", open_device, without_gil);
  module.def("wrap_device", wrap_device, without_gil);
  module.def("load_plugin", [](const std::string& file) { return load_plugin(file); }, without_gil);

  module.def("device_identity",
             [](const Device& device) { return reinterpret_cast<std::uintptr_t>(&device.info()); });
  module.def("device_info", [](const Device& device) { return tuple_of(device.info()); });
  module.def("device_fp16", &Device::fp16, without_gil);
  module.def(
      "device_fact",
      [](const Device& device, std::uint32_t which) { return device.fact(DeviceFact{which}); },
      without_gil);
  module.def("device_handle", &Device::native_handle, without_gil);
  module.def("device_context", &Device::native_context, without_gil);
  module.def("device_pending", [](const Device& device) { return pending(device); }, without_gil);
  module.def("finish_device",
             [](const Device& device) { blocking(device, [&] { device.finish(); }); });

  module.def(
      "pool_stats",
      [](const Device& device) {
        const PoolStats pool = device.pool_stats();
        return std::array{pool.used_bytes, pool.peak_bytes, pool.held_bytes, pool.hits,
                          pool.misses};
      },
      without_gil);
  module.def("trim_pool", &Device::trim_pool, without_gil);
  module.def("set_pool_limit", &Device::set_pool_limit, without_gil);
}

}  // namespace kiln::python
