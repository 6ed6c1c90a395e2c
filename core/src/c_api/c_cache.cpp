#include "c_api/convert.hpp"

using namespace kiln::c_api;

namespace {

static_assert(static_cast<int>(kiln::CacheMode::off) == KILN_CACHE_OFF &&
              static_cast<int>(kiln::CacheEntryKind::tuning) == KILN_CACHE_TUNING);

kiln::CacheMode mode_from_c(kiln_cache_mode mode) {
  return enum_from_c(mode, kiln::CacheMode::off, "kiln_cache_mode");
}

kiln_cache_options options_to_c(Arena& arena, const kiln::CacheOptions& options) {
  const auto wait = std::clamp<std::int64_t>(options.max_wait.count(), 0, UINT32_MAX);
  return {.folder = arena.text(options.folder),
          .mode = static_cast<kiln_cache_mode>(options.mode),
          .max_bytes = options.max_bytes,
          .shared = options.shared,
          .max_wait_milliseconds = static_cast<uint32_t>(wait),
          .memory_programs = options.memory_programs,
          .memory_bytes = options.memory_bytes};
}

kiln_cache_entries entries_to_c(Arena& arena, const std::vector<kiln::CacheEntry>& entries,
                                uint64_t checked) {
  const auto entry_to_c = [&](const kiln::CacheEntry& entry) {
    return kiln_cache_entry{.file = arena.text(entry.file),
                            .key = arena.text(entry.key),
                            .kind = static_cast<kiln_cache_entry_kind>(entry.kind),
                            .name = arena.text(entry.name),
                            .target = arena.text(entry.target),
                            .bytes = entry.bytes,
                            .last_used = kiln::Seconds(entry.last_used.time_since_epoch()).count(),
                            .damage = arena.text(entry.damage)};
  };
  return {arena.array(entries, entry_to_c), entries.size(), checked};
}

kiln_cache_stats stats_to_c(const kiln::CacheStats& stats) {
  return {stats.entries, stats.programs, stats.tunings, stats.bytes};
}

}  // namespace

kiln_status kiln_cache_get_options(kiln_cache_options** options) {
  return handing_over(options,
                      [&](Arena& arena) { return options_to_c(arena, kiln::cache_options()); });
}

kiln_status kiln_cache_options_from_environment(kiln_cache_options** options) {
  return handing_over(options, [&](Arena& arena) {
    return options_to_c(arena, kiln::CacheOptions::from_environment());
  });
}

kiln_status kiln_cache_set_options(const kiln_cache_options* options) {
  return guarded([&] {
    const char* folder = KILN_REQUIRED(options)->folder;
    kiln::set_cache_options({.folder = KILN_REQUIRED(folder),
                             .mode = mode_from_c(options->mode),
                             .max_bytes = options->max_bytes,
                             .shared = options->shared != 0,
                             .max_wait = std::chrono::milliseconds(options->max_wait_milliseconds),
                             .memory_programs = options->memory_programs,
                             .memory_bytes = options->memory_bytes});
  });
}

kiln_status kiln_parse_byte_size(const char* text, uint64_t* bytes) {
  return giving(bytes, [&] { return kiln::parse_byte_size(KILN_REQUIRED(text)); });
}

kiln_status kiln_cache_mode_name(kiln_cache_mode mode, const char** name) {
  return giving(name, [&] { return literal(to_string(mode_from_c(mode))); });
}

kiln_status kiln_cache_entry_kind_name(kiln_cache_entry_kind kind, const char** name) {
  return giving(name, [&] {
    return literal(
        to_string(enum_from_c(kind, kiln::CacheEntryKind::tuning, "kiln_cache_entry_kind")));
  });
}

kiln_status kiln_cache_list(kiln_cache_entries** entries) {
  return handing_over(entries, [&](Arena& arena) {
    const std::vector<kiln::CacheEntry> all = kiln::list_cache();
    return entries_to_c(arena, all, all.size());
  });
}

kiln_status kiln_cache_get_stats(kiln_cache_stats* stats) {
  return giving(stats, [&] { return stats_to_c(kiln::cache_stats()); });
}

kiln_status kiln_cache_verify(int remove_damaged, kiln_cache_entries** damaged) {
  return handing_over(damaged, [&](Arena& arena) {
    const kiln::CacheVerification found = kiln::verify_cache(remove_damaged != 0);
    return entries_to_c(arena, found.damaged, found.checked);
  });
}

kiln_status kiln_cache_prune(const uint64_t* max_bytes, kiln_cache_stats* removed) {
  return giving(removed, [&] {
    return stats_to_c(max_bytes != nullptr ? kiln::prune_cache(*max_bytes) : kiln::prune_cache());
  });
}

kiln_status kiln_cache_clear(int tuning_too, kiln_cache_stats* removed) {
  return giving(removed, [&] { return stats_to_c(kiln::clear_cache(tuning_too != 0)); });
}
