#include "cache/store.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <kiln/error.hpp>

#include "cache/envelope.hpp"
#include "cache/usage.hpp"
#include "runtime/log.hpp"

namespace kiln::detail {
namespace {

constexpr std::chrono::minutes sweep_interval(1);

/// Runs `action`, which makes the file `path`, and makes the folders above it if they are missing.
/// They are not made beforehand, since they nearly always exist and may vanish at any time.
template <class Action>
auto with_parents(const CacheFolder& folder, const std::string& path, const Action& action) {
  for (int attempts_left = 3;; --attempts_left) {
    try {
      return action();
    } catch (const std::system_error& error) {
      if (error.code().value() != ENOENT || attempts_left == 0) throw;
    }
    folder.make_parents(path);
  }
}

/// A file in the cache's temporary folder, which goes unless it is moved into place.
class PendingEntry {
 public:
  PendingEntry(const CacheFolder& folder, const Digest& key)
      : folder_(folder), path_(folder.new_temporary_path(key)) {
    const auto create = [&] {
      return File(path_, O_WRONLY | O_CREAT | O_EXCL, folder.file_mode());
    };
    file_ = create();
    if (!file_ && errno == ENOENT) {
      folder.make_parents(path_);
      file_ = create();
    }
    if (!file_) throw_system_error(errno);
    lock_file(file_, Deadline());  // Shows that its owner is alive.
  }
  PendingEntry(const PendingEntry&) = delete;
  PendingEntry& operator=(const PendingEntry&) = delete;
  ~PendingEntry() {
    if (!path_.empty()) ::unlink(path_.c_str());
  }

  void write(std::string_view bytes) const { file_.write(bytes); }

  void move_to(const std::string& destination) {
    if (::rename(path_.c_str(), destination.c_str()) != 0) {
      if (errno == EISDIR) ::rmdir(destination.c_str());  // Only an empty folder gives way.
      folder_.make_parents(destination);
      if (::rename(path_.c_str(), destination.c_str()) != 0) throw_system_error(errno);
    }
    path_.clear();
  }

 private:
  const CacheFolder& folder_;
  std::string path_;
  File file_;
};

}  // namespace

Store::Store(CacheOptions options)
    : options_(std::move(options)), folder_(options_.folder.string(), options_.shared) {}

std::string Store::obstacle() {
  if (options_.mode == CacheMode::off) return "the disk cache is off";
  std::string problem;
  if (struct stat status{}; folder_.root().empty()) {
    problem = "there is no folder for the disk cache; set KILN_CACHE_DIR or HOME";
  } else if (::stat(folder_.root().c_str(), &status) != 0) {
    if (errno == ENOENT && seen_folder_.exchange(false)) {
      warn_once(
          fmt::format("the cache folder '{}' was deleted; its programs will be compiled again",
                      folder_.root()));
    }
  } else if (!S_ISDIR(status.st_mode)) {
    problem = fmt::format("the cache folder '{}' is not a folder; set KILN_CACHE_DIR to one",
                          folder_.root());
  } else if (!folder_.trusts(status)) {
    problem = fmt::format(
        "the cache folder '{}' is not used, because other users can write to it and entries are "
        "code; make it yours alone (chmod go-w), or set KILN_CACHE_SHARED=1 to trust them",
        folder_.root());
  } else {
    seen_folder_ = true;
  }
  if (!problem.empty()) warn_once(problem);
  return problem;
}

Store::Lookup Store::find(const EntryId& id) {
  if (!obstacle().empty()) return {};
  try {
    return {folder_.read(id, options_.mode == CacheMode::on), {}};
  } catch (const Error& error) {
    return {std::nullopt, error.what()};
  } catch (const std::system_error& error) {
    warn_once(fmt::format("cannot read the cache folder '{}': {}; programs will be compiled again",
                          folder_.root(), error.code().message()));
    return {};
  }
}

bool Store::writable() { return options_.mode == CacheMode::on && obstacle().empty(); }

bool Store::put(const EntryId& id, const Entry& entry) {
  if (!writable()) return false;
  const std::string bytes = encode_entry(id, entry);
  if (Usage::charge(bytes.size()) > std::min(options_.max_bytes, max_sealed_bytes)) {
    warn_once(fmt::format("'{}' is not cached: its {} bytes do not fit; raise KILN_CACHE_SIZE",
                          entry.name, bytes.size()));
    return false;
  }
  try {
    with_parents(folder_, folder_.entry_path(id), [&] { publish(id, bytes); });
    seen_folder_ = true;
    return true;
  } catch (const std::system_error& error) {
    warn_unwritable(error);
    return false;
  }
}

// There is no fsync: an entry that a power cut tears fails its checksum, and is built again.
void Store::publish(const EntryId& id, std::string_view bytes) {
  if (const Deadline now = Deadline::clock::now(); now >= next_sweep_.load()) {
    next_sweep_ = now + sweep_interval;
    folder_.remove_abandoned();
  }
  PendingEntry pending(folder_, id.key);
  pending.write(bytes);
  // The rename happens under the lock, so that a scan sees every file that has been counted.
  Usage usage(folder_);
  usage.reserve(bytes.size(), options_.max_bytes);
  pending.move_to(folder_.entry_path(id));
}

KeyLock Store::lock(const Digest& key) {
  if (!writable()) return {};
  const std::string path = folder_.lock_path(key);
  const Deadline deadline = Deadline::clock::now() + options_.max_wait;
  try {
    return with_parents(folder_, path,
                        [&] { return KeyLock(path, folder_.file_mode(), deadline); });
  } catch (const std::system_error&) {
    return {};  // If the folder is at fault, storing the entry will say so.
  }
}

void Store::warn_unwritable(const std::system_error& error) {
  warn_once(fmt::format(
      "cannot write to the cache folder '{}': {}; new programs will be compiled on every run. Set "
      "KILN_CACHE_DIR to another folder, or KILN_CACHE=readonly",
      folder_.root(), error.code().message()));
}

void Store::warn_once(const std::string& message) {
  if (!warned_.exchange(true)) log(LogLevel::warning, message);
}

}  // namespace kiln::detail
