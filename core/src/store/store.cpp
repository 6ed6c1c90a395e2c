#include "store/store.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <kiln/error.hpp>

#include "base/log.hpp"
#include "base/pending_file.hpp"
#include "store/envelope.hpp"
#include "store/usage.hpp"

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
  const std::string temporary = folder_.new_temporary_path(id.key);
  PendingFile pending =
      with_parents(folder_, temporary, [&] { return PendingFile(temporary, folder_.file_mode()); });
  lock_file(pending.file(), Deadline());  // Shows that its owner is alive.
  pending.file().write(bytes);
  // The rename happens under the lock, so that a scan sees every file that has been counted.
  Usage usage(folder_);
  usage.reserve(bytes.size(), options_.max_bytes);
  const std::string path = folder_.entry_path(id);
  try {
    pending.move_to(path);
  } catch (const std::system_error& error) {
    if (error.code().value() == EISDIR) ::rmdir(path.c_str());  // Only an empty folder gives way.
    folder_.make_parents(path);
    pending.move_to(path);
  }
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

std::optional<std::string> find_payload(EntryKind kind, std::string_view key) {
  Store::Lookup found = current_store()->find({kind, Digest::of(key)});
  if (!found.entry) return std::nullopt;
  return std::move(found.entry->payload);
}

void store_payload(EntryKind kind, std::string_view key, std::string_view label,
                   std::string_view payload) {
  current_store()->put({kind, Digest::of(key)},
                       {.name = std::string(label), .payload = std::string(payload)});
}

}  // namespace kiln::detail
