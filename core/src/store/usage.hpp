#pragma once

#include <cstdint>
#include <vector>

#include "base/file.hpp"
#include "store/folder.hpp"

namespace kiln::detail {

/// Keeps the size bound without looking at every file on every store.
///
/// A running total, which errs on the high side, says when the cache may be full. Only then is the
/// folder scanned, and emptied to four fifths of the bound, so a scan of N files pays for N/5
/// stores. The object holds the total's lock while it lives. Members throw `std::system_error`.
class Usage {
 public:
  explicit Usage(const CacheFolder& folder);
  Usage(const Usage&) = delete;
  Usage& operator=(const Usage&) = delete;
  ~Usage();

  /// What a file of that size counts for: whole blocks, as on disk.
  static std::uint64_t charge(std::uint64_t bytes);

  /// Makes room for a new file, and counts it.
  void reserve(std::uint64_t bytes, std::uint64_t max_bytes);
  /// Counts again, and removes and returns the least recently used files beyond `max_bytes`.
  std::vector<StoredFile> shrink_to(std::uint64_t max_bytes);

 private:
  std::vector<StoredFile> evict(std::vector<StoredFile> files, std::uint64_t max_bytes);
  void save() const;

  const CacheFolder& folder_;
  File file_;
  std::uint64_t total_ = 0;
  std::uint64_t stores_until_scan_ = 0;
};

}  // namespace kiln::detail
