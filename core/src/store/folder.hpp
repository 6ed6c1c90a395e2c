#pragma once

#include <sys/stat.h>

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "store/entry.hpp"

namespace kiln::detail {

/// An entry as the file system describes it.
struct StoredFile {
  EntryId id;
  std::uint64_t bytes;
  std::chrono::system_clock::time_point last_used;
};

/// Where the cache's files lie, and which files are the cache's:
///
///     kiln-v1/K/KEY.KIND          entries; K is the first digit of KEY
///     kiln-v1/tmp/KEY.lock        held while KEY is compiled
///     kiln-v1/tmp/KEY.RANDOM.tmp  an entry that is being written
///     kiln-v1/usage               the running total of their sizes
///
/// Members throw `std::system_error`.
class CacheFolder {
 public:
  CacheFolder(std::string root, bool shared);

  [[nodiscard]] const std::string& root() const { return root_; }
  [[nodiscard]] std::string entry_path(const EntryId& id) const;
  [[nodiscard]] std::string lock_path(const Digest& key) const;
  [[nodiscard]] std::string new_temporary_path(const Digest& key) const;
  [[nodiscard]] std::string usage_path() const;
  [[nodiscard]] mode_t file_mode() const { return shared_ ? 0666 : 0600; }

  /// Creates the folders above one of the paths given here.
  void make_parents(const std::string& path) const;

  /// Throws `ErrorCode::bad_format` for what is not a sound entry, or could be another user's.
  /// Reading counts as a use if `touch` is set.
  [[nodiscard]] std::optional<Entry> read(const EntryId& id, bool touch) const;
  /// Every entry and history. Follows no link.
  [[nodiscard]] std::vector<StoredFile> scan() const;
  void remove(const EntryId& id) const;
  /// Removes the temporary files and locks whose owners are gone.
  void remove_abandoned() const;

  /// Whether only this user and the administrator can change a file, unless all users are trusted.
  [[nodiscard]] bool trusts(const struct stat& status) const;

 private:
  [[nodiscard]] std::string shard_path(char digit) const;

  std::string root_;
  std::string base_;
  bool shared_;
};

}  // namespace kiln::detail
