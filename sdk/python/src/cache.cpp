#include "module.hpp"

namespace kiln::python {
namespace {

// Each is in the order of the fields of its class in `kiln._cache`.

py::list entry_list(const std::vector<CacheEntry>& entries) {
  py::list list;
  for (const CacheEntry& entry : entries) {
    list.append(py::make_tuple(py::bytes(entry.file.native()), entry.key, to_string(entry.kind),
                               text(entry.name), text(entry.target), entry.bytes,
                               Seconds(entry.last_used.time_since_epoch()).count(),
                               text(entry.damage)));
  }
  return list;
}

std::array<std::uint64_t, 4> numbers_of(const CacheStats& stats) {
  return {stats.entries, stats.programs, stats.tunings, stats.bytes};
}

py::tuple options_in_force() {
  const CacheOptions now = call_unlocked(cache_options);
  return py::make_tuple(py::bytes(now.folder.native()), to_string(now.mode), now.max_bytes,
                        now.shared, Seconds(now.max_wait).count(), now.memory_programs,
                        now.memory_bytes);
}

void set_options(const std::string& folder, int mode, std::uint64_t max_bytes, bool shared,
                 std::int64_t wait_milliseconds, std::size_t programs, std::uint64_t bytes) {
  set_cache_options({folder, CacheMode{mode}, max_bytes, shared,
                     std::chrono::milliseconds(wait_milliseconds), programs, bytes});
}

}  // namespace

void bind_cache(py::module_& module) {
  module.def("cache_options", options_in_force);
  module.def("set_cache_options", set_options, without_gil);
  module.def("parse_byte_size", parse_byte_size);
  module.def("list_cache", [] { return entry_list(call_unlocked(list_cache)); });
  module.def("verify_cache", [](bool remove) {
    const CacheVerification found = call_unlocked([&] { return verify_cache(remove); });
    return py::make_tuple(found.checked, entry_list(found.damaged));
  });
  module.def("cache_stats", [] { return numbers_of(cache_stats()); }, without_gil);
  module.def(
      "prune_cache", [](std::optional<std::uint64_t> to) { return numbers_of(prune_cache(to)); },
      without_gil);
  module.def(
      "clear_cache", [](bool tuning) { return numbers_of(clear_cache(tuning)); }, without_gil);
}

}  // namespace kiln::python
