#include "store/folder.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <kiln/error.hpp>
#include <memory>

#include "store/envelope.hpp"
#include "store/file_lock.hpp"

namespace kiln::detail {
namespace {

constexpr std::string_view key_digits = "0123456789abcdef";
constexpr std::size_t key_length = 2 * sizeof(Digest);
/// In the order of `EntryKind`.
constexpr std::array<std::string_view, 4> entry_suffixes{".program", ".data", ".tuning",
                                                         ".history"};

bool starts_with_key(std::string_view name) {
  return name.size() > key_length && name.find_first_not_of(key_digits) == key_length;
}

std::optional<EntryId> parse_entry_name(std::string_view name) {
  if (!starts_with_key(name)) return std::nullopt;
  const auto* suffix = std::ranges::find(entry_suffixes, name.substr(key_length));
  if (suffix == entry_suffixes.end()) return std::nullopt;
  EntryId id{static_cast<EntryKind>(suffix - entry_suffixes.begin()), {}};
  for (std::size_t i = 0; i < sizeof(Digest); ++i) {
    id.key.value[i] =
        static_cast<char>(key_digits.find(name[2 * i]) << 4 | key_digits.find(name[2 * i + 1]));
  }
  return id;
}

/// `.RANDOM.tmp`.
bool is_temporary_suffix(std::string_view suffix) {
  constexpr std::size_t end = 17;
  return suffix.starts_with('.') && suffix.find_first_not_of(key_digits, 1) == end &&
         suffix.substr(end) == ".tmp";
}

std::chrono::system_clock::time_point modification_time(const struct stat& status) {
  using namespace std::chrono;
  return system_clock::time_point(seconds(status.st_mtim.tv_sec) +
                                  nanoseconds(status.st_mtim.tv_nsec));
}

/// Calls `visit(name, status)` for each regular file whose name starts with a key.
template <class Visit>
void for_each_keyed_file(const std::string& path, const Visit& visit) {
  const int descriptor = ::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
  if (descriptor < 0) {
    if (errno == ENOENT || errno == ENOTDIR || errno == ELOOP) return;
    throw_system_error(errno);
  }
  struct Close {
    void operator()(DIR* folder) const { ::closedir(folder); }
  };
  const std::unique_ptr<DIR, Close> folder(::fdopendir(descriptor));
  if (folder == nullptr) {
    ::close(descriptor);
    throw_system_error(ENOMEM);
  }
  while (const dirent* item = ::readdir(folder.get())) {
    struct stat status{};
    if (starts_with_key(item->d_name) &&
        ::fstatat(descriptor, item->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
        S_ISREG(status.st_mode)) {
      visit(std::string_view(item->d_name), status);
    }
  }
}

void make_folders(const std::string& path, mode_t mode) {
  if (::mkdir(path.c_str(), mode) == 0 || errno == EEXIST) return;
  const std::size_t slash = path.rfind('/');
  if (errno != ENOENT || slash == 0 || slash == std::string::npos) throw_system_error(errno);
  make_folders(path.substr(0, slash), mode);
  if (::mkdir(path.c_str(), mode) != 0 && errno != EEXIST) throw_system_error(errno);
}

}  // namespace

CacheFolder::CacheFolder(std::string root, bool shared)
    : root_(std::move(root)), base_(root_ + "/kiln-v1/"), shared_(shared) {}

std::string CacheFolder::shard_path(char digit) const { return base_ + digit; }

std::string CacheFolder::entry_path(const EntryId& id) const {
  const std::string key = id.key.hex();
  return (shard_path(key[0]) + '/' + key).append(entry_suffixes.at(static_cast<int>(id.kind)));
}

std::string CacheFolder::lock_path(const Digest& key) const {
  return base_ + "tmp/" + key.hex() + ".lock";
}

std::string CacheFolder::new_temporary_path(const Digest& key) const {
  return base_ + "tmp/" + key.hex() + '.' + unique_suffix() + ".tmp";
}

std::string CacheFolder::usage_path() const { return base_ + "usage"; }

void CacheFolder::make_parents(const std::string& path) const {
  make_folders(path.substr(0, path.rfind('/')), shared_ ? 0777 : 0700);
}

bool CacheFolder::trusts(const struct stat& status) const {
  return shared_ || ((status.st_uid == 0 || status.st_uid == ::geteuid()) &&
                     (status.st_mode & (S_IWGRP | S_IWOTH)) == 0);
}

std::optional<Entry> CacheFolder::read(const EntryId& id, bool touch) const {
  // Without O_NONBLOCK, a pipe in an entry's place would hang the build.
  const File file(entry_path(id), O_RDONLY | O_NONBLOCK);
  if (!file) {
    if (errno == ENOENT || errno == ENOTDIR) return std::nullopt;
    throw_system_error(errno);
  }
  const struct stat status = file.status();
  if (!S_ISREG(status.st_mode)) throw Error(ErrorCode::bad_format, "it is not a regular file");
  if (!trusts(status)) throw Error(ErrorCode::bad_format, "other users can write to it");
  if (static_cast<std::uint64_t>(status.st_size) > max_sealed_bytes) {
    throw Error(ErrorCode::bad_format, "it is larger than any entry");
  }
  Entry entry = decode_entry(id, file.read(status, max_sealed_bytes));
  if (touch) ::futimens(file.descriptor(), nullptr);  // Fails in a read-only cache, harmlessly.
  return entry;
}

std::vector<StoredFile> CacheFolder::scan() const {
  std::vector<StoredFile> files;
  for (const char digit : key_digits) {
    for_each_keyed_file(shard_path(digit), [&](std::string_view name, const struct stat& status) {
      if (const auto id = parse_entry_name(name); id && name[0] == digit) {
        files.push_back(
            {*id, static_cast<std::uint64_t>(status.st_size), modification_time(status)});
      }
    });
  }
  return files;
}

void CacheFolder::remove(const EntryId& id) const {
  if (::unlink(entry_path(id).c_str()) != 0 && errno != ENOENT) throw_system_error(errno);
}

void CacheFolder::remove_abandoned() const {
  const auto long_ago = std::chrono::system_clock::now() - std::chrono::hours(1);
  for_each_keyed_file(base_ + "tmp", [&](std::string_view name, const struct stat& status) {
    const std::string path = (base_ + "tmp/").append(name);
    const bool old = modification_time(status) < long_ago;
    if (name.substr(key_length) == ".lock") {
      // Taking it as a build would, and letting go, removes it without splitting the waiters.
      if (::access(path.c_str(), W_OK) == 0) KeyLock(path, file_mode(), Deadline()).release();
    } else if (is_temporary_suffix(name.substr(key_length))) {
      const File file(path, O_RDWR | O_NOFOLLOW);
      if (old || (file && lock_file(file, Deadline()) == LockResult::taken)) ::unlink(path.c_str());
    }
  });
}

}  // namespace kiln::detail
