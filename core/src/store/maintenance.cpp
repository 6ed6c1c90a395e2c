// Listing, checking and emptying the disk cache.
#include <fmt/format.h>

#include <algorithm>
#include <kiln/cache.hpp>
#include <kiln/error.hpp>

#include "store/store.hpp"
#include "store/usage.hpp"

namespace kiln {
namespace {

using detail::CacheFolder;
using detail::EntryKind;
using detail::StoredFile;

enum class Intent { read, change };

/// Calls `action` on the cache folder, and turns the system's errors into Kiln's.
template <class Action>
auto with_cache_folder(Intent intent, const Action& action) {
  const auto store = detail::current_store();
  const CacheFolder& folder = store->folder();
  if (folder.root().empty()) {
    throw Error(ErrorCode::io, "there is no folder for the disk cache; set KILN_CACHE_DIR or HOME");
  }
  if (intent == Intent::change && store->options().mode == CacheMode::readonly) {
    throw Error(ErrorCode::io,
                fmt::format("the cache in '{}' is read-only; unset KILN_CACHE", folder.root()));
  }
  try {
    return action(folder);
  } catch (const std::system_error& error) {
    throw Error(ErrorCode::io, fmt::format("cannot {} the cache folder '{}': {}",
                                           intent == Intent::read ? "read" : "change",
                                           folder.root(), error.code().message()));
  }
}

CacheStats sum_up(const std::vector<StoredFile>& files) {
  CacheStats stats;
  for (const StoredFile& file : files) {
    stats.entries += file.id.kind != EntryKind::history;
    stats.programs += file.id.kind == EntryKind::program;
    stats.tunings += file.id.kind == EntryKind::tuning;
    stats.bytes += file.bytes;
  }
  return stats;
}

CacheEntry inspect_entry(const CacheFolder& folder, const StoredFile& file) {
  CacheEntry entry{.file = folder.entry_path(file.id),
                   .key = file.id.key.hex(),
                   .kind = static_cast<CacheEntryKind>(file.id.kind),
                   .bytes = file.bytes,
                   .last_used = file.last_used};
  try {
    if (auto stored = folder.read(file.id, /*touch=*/false)) {
      entry.name = std::move(stored->name);
      entry.target = std::move(stored->target);
    }
  } catch (const std::runtime_error& error) {
    entry.damage = error.what();
  }
  return entry;
}

/// Histories are left out: a damaged one is replaced, and costs nothing but an explanation.
std::vector<StoredFile> scan_entries(const CacheFolder& folder) {
  std::vector<StoredFile> files = folder.scan();
  std::erase_if(files, [](const StoredFile& file) { return file.id.kind == EntryKind::history; });
  std::ranges::sort(files, std::greater(), &StoredFile::last_used);
  return files;
}

}  // namespace

std::string_view to_string(CacheEntryKind kind) {
  constexpr std::array<std::string_view, 3> names{"program", "plugin-data", "tuning"};
  return names.at(static_cast<int>(kind));
}

std::vector<CacheEntry> list_cache() {
  return with_cache_folder(Intent::read, [](const CacheFolder& folder) {
    std::vector<CacheEntry> entries;
    for (const StoredFile& file : scan_entries(folder)) {
      entries.push_back(inspect_entry(folder, file));
    }
    return entries;
  });
}

CacheStats cache_stats() {
  return with_cache_folder(Intent::read,
                           [](const CacheFolder& folder) { return sum_up(folder.scan()); });
}

CacheVerification verify_cache(bool remove_damaged) {
  const Intent intent = remove_damaged ? Intent::change : Intent::read;
  return with_cache_folder(intent, [&](const CacheFolder& folder) {
    CacheVerification result;
    for (const StoredFile& file : scan_entries(folder)) {
      ++result.checked;
      CacheEntry entry = inspect_entry(folder, file);
      if (entry.damage.empty()) continue;
      if (remove_damaged) folder.remove(file.id);
      result.damaged.push_back(std::move(entry));
    }
    return result;
  });
}

CacheStats prune_cache(std::optional<std::uint64_t> max_bytes) {
  const std::uint64_t bound = max_bytes.value_or(cache_options().max_bytes);
  return with_cache_folder(Intent::change, [&](const CacheFolder& folder) {
    folder.remove_abandoned();
    if (folder.scan().empty()) return CacheStats();
    return sum_up(detail::Usage(folder).shrink_to(bound));
  });
}

CacheStats clear_cache(bool tuning_too) {
  return with_cache_folder(Intent::change, [&](const CacheFolder& folder) {
    folder.remove_abandoned();
    std::vector<StoredFile> files = folder.scan();
    std::erase_if(files, [&](const StoredFile& file) {
      return file.id.kind == EntryKind::tuning && !tuning_too;
    });
    for (const StoredFile& file : files) folder.remove(file.id);
    if (!files.empty()) std::filesystem::remove(folder.usage_path());
    return sum_up(files);
  });
}

}  // namespace kiln
