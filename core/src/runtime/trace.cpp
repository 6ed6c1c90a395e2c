#include "runtime/trace.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>
#include <cstring>
#include <kiln/error.hpp>
#include <mutex>

#include "runtime/device_state.hpp"
#include "runtime/environment.hpp"
#include "runtime/log.hpp"
#include "runtime/queue_state.hpp"

namespace kiln {
namespace {

/// The length of the valid UTF-8 sequence of several bytes that starts `text`, or 0.
std::size_t utf8_sequence_length(std::string_view text) {
  const auto byte = [&](std::size_t i) {
    return i < text.size() ? static_cast<unsigned char>(text[i]) : 0U;
  };
  const unsigned lead = byte(0);
  if (lead < 0xC2 || lead > 0xF4) return 0;
  const std::size_t length = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
  const unsigned low = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
  const unsigned high = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
  if (byte(1) < low || byte(1) > high) return 0;
  for (std::size_t i = 2; i < length; ++i) {
    if ((byte(i) & 0xC0) != 0x80) return 0;
  }
  return length;
}

std::string json_string(std::string_view text) {
  std::string quoted = "\"";
  while (!text.empty()) {
    const auto byte = static_cast<unsigned char>(text.front());
    const std::size_t length = byte < 0x80 ? 1 : utf8_sequence_length(text);
    if (length == 0 || byte < 0x20 || byte == '"' || byte == '\\') {
      quoted += fmt::format("\\u{:04x}", length == 0 ? 0xFFFD : byte);
    } else {
      quoted += text.substr(0, length);
    }
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return quoted + '"';
}

/// Events are written as they come, so a trace takes no memory, and viewers open one that a crash
/// cut short.
struct TraceFile {
  std::mutex mutex;
  std::FILE* stream = nullptr;
  std::string path;
  pid_t process = 0;
  const char* separator = "";
  detail::TraceClock::time_point start;

  void write(const std::string& fields, std::uint64_t track) {
    if (stream == nullptr || process != ::getpid()) return;
    const std::string line =
        fmt::format(R"({}{{{},"pid":{},"tid":{}}})", separator, fields, process, track);
    std::fwrite(line.data(), 1, line.size(), stream);
    separator = ",\n";
  }
};

double microseconds(detail::TraceClock::duration duration) {
  return std::chrono::duration<double, std::micro>(duration).count();
}

}  // namespace

void start_trace(const std::filesystem::path& file) {
  stop_trace();
  auto& trace = detail::immortal<TraceFile>();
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
  trace.start = detail::TraceClock::now();
  detail::trace_is_on = true;
}

void stop_trace() {
  if (!detail::trace_is_on.exchange(false)) return;
  auto& trace = detail::immortal<TraceFile>();
  if (trace.process != ::getpid()) return;
  for (const auto& device : detail::open_devices()) {
    for (const auto& queue : device->queues()) queue->end_trace();
  }
  const std::scoped_lock lock(trace.mutex);
  std::fputs("\n]}\n", trace.stream);
  const bool failed = std::ferror(trace.stream) != 0;
  if (std::fclose(std::exchange(trace.stream, nullptr)) != 0 || failed) {
    detail::log(LogLevel::warning, "the trace '" + trace.path + "' is incomplete: a write failed");
  }
}

void detail::write_trace(const TraceEvent& event) {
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

std::uint64_t detail::new_trace_track(std::string_view name) {
  static std::atomic<std::uint64_t> next = 1U << 23;  // Above every thread ID that Linux gives.
  const std::uint64_t track = next++;
  auto& trace = immortal<TraceFile>();
  const std::scoped_lock lock(trace.mutex);
  trace.write(R"("name":"thread_name","ph":"M","args":{"name":)" + json_string(name) + "}", track);
  return track;
}

void detail::start_trace_from_environment() {
  static std::once_flag once;
  std::call_once(once, [] {
    std::string file(environment_text("KILN_TRACE"));
    if (file.empty() || tracing()) return;
    if (const std::size_t mark = file.find("%p"); mark != std::string::npos) {
      file.replace(mark, 2, std::to_string(::getpid()));
    }
    try {
      start_trace(file);
    } catch (const Error& error) {
      log(LogLevel::warning, error.what());
    }
  });
}

}  // namespace kiln
