#include "store/file_lock.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <thread>

namespace kiln::detail {
namespace {

bool still_names(const std::string& path, const File& file) {
  struct stat named{};
  return ::lstat(path.c_str(), &named) == 0 && named.st_ino == file.status().st_ino;
}

}  // namespace

LockResult lock_file(const File& file, Deadline deadline) {
  using namespace std::chrono_literals;
  // A blocking flock has no time limit, so this polls.
  for (auto pause = 50us;; pause = std::min<std::chrono::microseconds>(pause * 3 / 2, 10ms)) {
    if (::flock(file.descriptor(), LOCK_EX | LOCK_NB) == 0) return LockResult::taken;
    if (errno != EWOULDBLOCK && errno != EINTR) return LockResult::unsupported;
    if (Deadline::clock::now() >= deadline) return LockResult::busy;
    std::this_thread::sleep_for(pause);
  }
}

KeyLock::KeyLock(std::string path, mode_t mode, Deadline deadline) : path_(std::move(path)) {
  do {
    File file(path_, O_RDWR | O_CREAT | O_NOFOLLOW, mode);
    if (!file) throw_system_error(errno);
    const LockResult result = lock_file(file, deadline);
    if (result == LockResult::busy) break;
    // The last owner removes the file, and a lock on a removed file excludes nobody.
    if (result == LockResult::unsupported || still_names(path_, file)) {
      file_ = std::move(file);
      return;
    }
  } while (Deadline::clock::now() < deadline);
  timed_out_ = true;
}

void KeyLock::release() noexcept {
  if (!file_) return;
  ::unlink(path_.c_str());
  // Closing would not unlock it while a forked child holds a copy of the descriptor.
  ::flock(file_.descriptor(), LOCK_UN);
  file_ = File();
}

}  // namespace kiln::detail
