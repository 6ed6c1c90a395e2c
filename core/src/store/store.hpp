#pragma once

#include <atomic>
#include <kiln/cache.hpp>
#include <memory>
#include <optional>
#include <string>

#include "store/entry.hpp"
#include "store/file_lock.hpp"
#include "store/folder.hpp"

namespace kiln::detail {

/// The disk cache as builds see it. Thread-safe. Trouble with the folder never throws: it gives one
/// warning in the life of the store, and misses.
class Store {
 public:
  struct Lookup {
    std::optional<Entry> entry;
    std::string damage;  ///< Why the file that is there was refused.
  };

  explicit Store(CacheOptions options);

  [[nodiscard]] const CacheOptions& options() const { return options_; }
  [[nodiscard]] const CacheFolder& folder() const { return folder_; }

  /// Takes no lock.
  Lookup find(const EntryId& id);
  /// Readers see the old entry or the new one, never a part. Returns whether it was stored.
  bool put(const EntryId& id, const Entry& entry);
  /// Waits, for `max_wait` at most, until no other process is compiling `key`.
  KeyLock lock(const Digest& key);

  /// Why builds cannot use the folder at all; empty if they can.
  std::string obstacle();

 private:
  bool writable();
  void publish(const EntryId& id, std::string_view bytes);
  void warn_once(const std::string& message);
  void warn_unwritable(const std::system_error& error);

  CacheOptions options_;
  CacheFolder folder_;
  std::atomic<bool> warned_ = false;
  std::atomic<bool> seen_folder_ = false;
  std::atomic<Deadline> next_sweep_{};
};

/// The store for the options in force.
std::shared_ptr<Store> current_store();

// Plugins' data and tuning results in that store, under keys of any bytes and length.

std::optional<std::string> find_payload(EntryKind kind, std::string_view key);
/// `label` is what `kiln cache list` shows.
void store_payload(EntryKind kind, std::string_view key, std::string_view label,
                   std::string_view payload);

}  // namespace kiln::detail
