#include "base/trace.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdio>
#include <cstring>
#include <kiln/error.hpp>
#include <mutex>
#include <nlohmann/json.hpp>
#include <utility>

#include "base/environment.hpp"
#include "base/log.hpp"
#include "base/process.hpp"

namespace kiln::detail {
namespace {

/// Bytes that are not UTF-8 become U+FFFD.
std::string json_string(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

/// Events are written as they come, so a trace takes no memory, and viewers open one that a crash
/// cut short.
struct TraceFile {
  std::mutex mutex;
  std::FILE* stream = nullptr;
  std::string path;
  pid_t process = 0;
  const char* separator = "";
  TraceClock::time_point start;

  void write(const std::string& fields, std::uint64_t track) {
    if (stream == nullptr || process != ::getpid()) return;
    const std::string line =
        fmt::format(R"({}{{{},"pid":{},"tid":{}}})", separator, fields, process, track);
    std::fwrite(line.data(), 1, line.size(), stream);
    separator = ",\n";
  }
};

double microseconds(TraceClock::duration duration) {
  return std::chrono::duration<double, std::micro>(duration).count();
}

}  // namespace

void open_trace(const std::filesystem::path& file) {
  auto& trace = immortal<TraceFile>();
  const std::scoped_lock lock(trace.mutex);
  trace.stream = std::fopen(file.c_str(), "we");
  if (trace.stream == nullptr) {
    throw Error(ErrorCode::io, fmt::format("cannot write the trace '{}': {}", file.string(),
                                           std::strerror(errno)));
  }
  // Unbuffered, or a forked child's exit would write the buffer a second time.
  std::setvbuf(trace.stream, nullptr, _IONBF, 0);
  std::fputs("{\"traceEvents\":[\n", trace.stream);
  trace.path = file;
  trace.process = ::getpid();
  trace.separator = "";
  trace.start = TraceClock::now();
  trace_is_on = true;
}

void close_trace(void (*write_pending)()) {
  if (!trace_is_on.exchange(false)) return;
  auto& trace = immortal<TraceFile>();
  if (trace.process != ::getpid()) return;
  write_pending();
  const std::scoped_lock lock(trace.mutex);
  std::fputs("\n]}\n", trace.stream);
  const bool failed = std::ferror(trace.stream) != 0;
  if (std::fclose(std::exchange(trace.stream, nullptr)) != 0 || failed) {
    log(LogLevel::warning, "the trace '" + trace.path + "' is incomplete: a write failed");
  }
}

void write_trace(const TraceEvent& event) {
  auto& trace = immortal<TraceFile>();
  const std::scoped_lock lock(trace.mutex);
  if (trace.stream == nullptr) return;
  std::string fields =
      fmt::format(R"("name":{},"cat":{},"ph":"X","ts":{:.3f},"dur":{:.3f})",
                  json_string(event.name), json_string(event.category),
                  microseconds(event.start - trace.start), microseconds(event.duration));
  if (!event.detail_name.empty()) {
    fields += fmt::format(R"(,"args":{{{}:{}}})", json_string(event.detail_name),
                          json_string(event.detail));
  }
  trace.write(fields, event.track != 0 ? event.track : ::gettid());
}

std::uint64_t new_trace_track(std::string_view name) {
  static std::atomic<std::uint64_t> next = 1U << 23;  // Above every thread ID that Linux gives.
  const std::uint64_t track = next++;
  auto& trace = immortal<TraceFile>();
  const std::scoped_lock lock(trace.mutex);
  trace.write(R"("name":"thread_name","ph":"M","args":{"name":)" + json_string(name) + "}", track);
  return track;
}

void start_trace_from_environment() {
  static std::once_flag once;
  std::call_once(once, [] {
    std::string file(environment_text("KILN_TRACE"));
    if (file.empty() || tracing()) return;
    if (const std::size_t mark = file.find("%p"); mark != std::string::npos) {
      file.replace(mark, 2, std::to_string(::getpid()));
    }
    try {
      open_trace(file);
    } catch (const Error& error) {
      log(LogLevel::warning, error.what());
    }
  });
}

}  // namespace kiln::detail
