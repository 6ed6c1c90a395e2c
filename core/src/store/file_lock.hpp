#pragma once

#include <chrono>
#include <string>

#include "base/file.hpp"

// Locks only save work: nothing relies on them to be right. They are `flock` locks, which the
// kernel drops when their owner dies.
namespace kiln::detail {

using Deadline = std::chrono::steady_clock::time_point;

enum class LockResult { taken, busy, unsupported };

/// Waits, until `deadline` at most, to lock `file` for as long as it is open.
LockResult lock_file(const File& file, Deadline deadline);

/// Tells other processes that this one is compiling a key. The file exists only while it is held.
class KeyLock {
 public:
  KeyLock() = default;
  /// Returns without the lock at `deadline`, and at once where locks do not work. Throws
  /// `std::system_error` if the file cannot be made.
  KeyLock(std::string path, mode_t mode, Deadline deadline);
  KeyLock(KeyLock&&) = default;
  KeyLock& operator=(KeyLock&&) = delete;
  ~KeyLock() { release(); }

  void release() noexcept;
  [[nodiscard]] bool timed_out() const { return timed_out_; }

 private:
  std::string path_;
  File file_;
  bool timed_out_ = false;
};

}  // namespace kiln::detail
