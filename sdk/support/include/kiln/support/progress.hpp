#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

namespace kiln::support {

/// Shows on standard error how far some work is, and the time left. A terminal gets one line that
/// is redrawn and at last erased; a file gets a line every few seconds. Short work shows nothing.
/// Not thread-safe.
class Progress {
 public:
  /// `total` is 0 if unknown.
  Progress(std::string label, std::uint64_t total);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  /// Costs a reading of the clock, unless a line is due.
  void update(std::uint64_t done, std::string_view note = {});
  /// Erases the line, so that other output can follow.
  void clear();

 private:
  using Clock = std::chrono::steady_clock;

  std::string label_;
  std::uint64_t total_;
  bool terminal_;
  bool drawn_ = false;
  Clock::time_point start_ = Clock::now();
  Clock::time_point last_ = start_;
};

}  // namespace kiln::support
