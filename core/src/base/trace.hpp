#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace kiln::detail {

using TraceClock = std::chrono::steady_clock;

inline std::atomic<bool> trace_is_on = false;

inline bool tracing() { return trace_is_on.load(std::memory_order_relaxed); }

struct TraceEvent {
  std::string_view category;
  std::string_view name;
  TraceClock::time_point start;
  TraceClock::duration duration;
  std::string_view detail_name;  ///< May be empty.
  std::string_view detail;
  std::uint64_t track = 0;  ///< From `new_trace_track`, or 0 for the calling thread.
};

/// Tracing must be off. Throws `ErrorCode::io`.
void open_trace(const std::filesystem::path& file);

/// Turns tracing off, calls `write_pending` for the events that are still to come, and completes
/// the file. Does nothing unless this process opened one.
void close_trace(void (*write_pending)());

/// Does nothing while tracing is off.
void write_trace(const TraceEvent& event);

/// A new row in the trace, for one queue.
std::uint64_t new_trace_track(std::string_view name);

/// Starts the trace that `KILN_TRACE` asks for, once.
void start_trace_from_environment();

/// Traces its own lifetime on the calling thread. Nearly free while tracing is off.
class TraceSpan {
 public:
  /// `category` must be a literal.
  TraceSpan(std::string_view category, std::string_view name) : on_(tracing()) {
    if (!on_) return;
    category_ = category;
    name_ = name;
    start_ = TraceClock::now();
  }
  TraceSpan(const TraceSpan&) = delete;
  TraceSpan& operator=(const TraceSpan&) = delete;
  ~TraceSpan() {
    if (on_) write_trace({category_, name_, start_, TraceClock::now() - start_, key_, value_});
  }

  /// Attaches one fact, such as a build's origin. `key` must be a literal.
  void note(std::string_view key, std::string_view value) {
    if (!on_) return;
    key_ = key;
    value_ = value;
  }

 private:
  bool on_;
  std::string_view category_;
  std::string name_;
  std::string_view key_;
  std::string value_;
  TraceClock::time_point start_;
};

}  // namespace kiln::detail
