#include "loader/clc.hpp"

#include <fmt/format.h>

#include <cstring>
#include <kiln/backend/opencl_c.hpp>
#include <kiln/backend/setting.hpp>
#include <kiln/device_info.hpp>
#include <utility>

#include "base/environment.hpp"
#include "base/process.hpp"
#include "base/subprocess.hpp"
#include "base/trace.hpp"
#include "source/checks.hpp"
#include "source/scanner.hpp"

namespace kiln::detail {
namespace {

constexpr std::size_t clc_source_limit = 64 << 20;

/// The exit statuses that are not faults of kiln-clc.
enum ClcStatus { clc_done = 0, clc_refused = 1, clc_misused = 2, clc_out_of_memory = 4 };

thread_local ClcNotes* clc_notes = nullptr;

bool stops_early(std::string_view output) {
  return clc_notes != nullptr && !clc_notes->stop_after.empty() &&
         (output.starts_with("ptx") || output.starts_with("glsl"));
}

double clc_time_limit() {
  const auto parse = [](std::string_view text) {
    const double seconds = backend::parse_seconds(text);
    if (seconds == 0) backend::refuse_setting(text, "a number of seconds above zero");
    return seconds;
  };
  return backend::read_setting("KILN_CLC_TIMEOUT", +parse, 300.0);
}

std::vector<std::string> clc_command(const backend::Snapshot& snapshot, std::string_view output,
                                     const std::vector<std::string>& features) {
  std::vector<std::string> command{clc_path(), fmt::format("--output={}", output),
                                   "--name=" + snapshot.name, "--fields"};
  for (const std::string& feature : features) command.push_back("--feature=" + feature);
  for (const std::string& option : snapshot.options) {
    const Checks checks = checks_in_option(option);
    command.push_back(checks == Checks::none ? "--option=" + option
                                             : fmt::format("--check={}", to_string(checks)));
  }
  for (const std::string& folder : snapshot.include_folders) {
    command.push_back("--include=" + folder);
  }
  if (snapshot.debug) command.emplace_back("--debug");
  if (stops_early(output)) command.push_back("--stop-after=" + clc_notes->stop_after);
  return command;
}

Error passing_failure(ErrorCode code, const std::string& message) {
  if (clc_notes != nullptr) clc_notes->passing_failure = message.substr(0, message.find(":\n"));
  return {code, message};
}

void take_clc_note(std::string& err) {
  constexpr std::string_view mark = "note: not to be cached: ";
  if (!err.starts_with(mark)) return;
  const std::size_t end = err.find('\n');
  if (clc_notes != nullptr) clc_notes->uncacheable = err.substr(0, end).substr(mark.size());
  err.erase(0, end + 1);
}

/// Throws if it cannot start or passes a limit.
ProcessResult run_within_limits(const backend::Snapshot& snapshot, std::string_view output,
                                const std::vector<std::string>& features) {
  const TraceSpan span("build", "kiln-clc");
  const std::chrono::duration<double> limit(clc_time_limit());
  ProcessResult result{};
  try {
    result = run_process(clc_command(snapshot, output, features), snapshot.text, limit);
  } catch (const std::system_error& error) {
    const std::string cause =
        fmt::format("'{}' cannot be run: {}", clc_path().string(), error.code().message());
    if (std::error_code unknown; exists(clc_path(), unknown) || unknown) {
      throw passing_failure(ErrorCode::unavailable, cause);
    }
    // The key of OpenCL C says that it is missing, so what is built without it may be kept.
    throw Error(ErrorCode::unavailable,
                fmt::format("OpenCL C needs kiln-clc on this backend, and {}; install it, name it "
                            "in KILN_CLC, or load a bundle",
                            cause));
  }
  take_clc_note(result.err);
  if (result.end == ProcessResult::End::timed_out) {
    throw passing_failure(
        ErrorCode::build_failed,
        fmt::format(
            "kiln-clc was stopped after {} s while compiling '{}'; KILN_CLC_TIMEOUT sets the limit",
            limit.count(), snapshot.name));
  }
  if (result.end == ProcessResult::End::exited && result.code == clc_out_of_memory) {
    throw passing_failure(ErrorCode::build_failed,
                          fmt::format("cannot compile '{}': {}", snapshot.name, result.err));
  }
  return result;
}

backend::Binary clc_answer(const ProcessResult& result, const std::string& name) {
  using End = ProcessResult::End;
  const auto failure = [&](const std::string& what) {
    return passing_failure(ErrorCode::build_failed,
                           fmt::format("kiln-clc {} while compiling '{}'{}{}", what, name,
                                       result.err.empty() ? "" : ":\n", result.err));
  };
  if (result.end == End::signalled) {
    throw failure(fmt::format("crashed ({})", ::strsignal(result.code)));
  }
  if (result.code == clc_misused) {
    throw Error(
        ErrorCode::unsupported,
        fmt::format("'{}' does not understand what the plugin asks for '{}'; a plugin for a "
                    "later Kiln needs that Kiln's compiler:\n{}",
                    clc_path().string(), name, result.err));
  }
  const bool refused =
      result.code == clc_refused || (result.end == End::unknown && result.out.empty());
  if (refused && !result.err.empty()) throw Error(ErrorCode::build_failed, result.err);
  if (result.code != clc_done) throw failure(fmt::format("crashed (exit status {})", result.code));
  try {
    return backend::decode_binary(result.out);
  } catch (const Error&) {
    throw failure("gave an answer that this libkiln cannot read");
  }
}

/// Without macros or files for the compiler to find, a source is no longer than it looks.
bool may_expand(const backend::Snapshot& snapshot) {
  const Scan scan = scan_directives(snapshot.text, snapshot.language == language::cuda);
  return !snapshot.include_folders.empty() ||
         std::ranges::count(scan.directives, Directive::Kind::define, &Directive::kind) > 0;
}

}  // namespace

std::filesystem::path clc_path() {
  const std::string_view named = environment_text("KILN_CLC");
  if (!named.empty()) return std::filesystem::absolute(named);
  std::filesystem::path installed = library_folder() / KILN_LIB_TO_BIN / "kiln-clc";
  std::filesystem::path built = library_folder() / "../bin/kiln-clc";
  std::error_code ignored;
  return (exists(installed, ignored) ? installed : built).lexically_normal();
}

void check_clc_settings() {
  clc_time_limit();
  backend::clc_memory_limit();
  checks_wanted(Checks::none);
}

ClcWatch::ClcWatch(ClcNotes& notes) : outer_(std::exchange(clc_notes, &notes)) {}

ClcWatch::~ClcWatch() { clc_notes = outer_; }

backend::Binary run_clc(const backend::Snapshot& snapshot, std::string_view output,
                        const std::vector<std::string>& features) {
  if (snapshot.text.size() > clc_source_limit) {
    throw Error(ErrorCode::build_failed,
                fmt::format("'{}' has {} bytes of source with its headers; the limit is 64 MiB",
                            snapshot.name, snapshot.text.size()));
  }
  const ProcessResult result = run_within_limits(snapshot, output, features);
  if (stops_early(output) && result.end == ProcessResult::End::exited && result.code == clc_done) {
    clc_notes->print = {result.out, result.err};
    throw Error(ErrorCode::build_failed, "kiln-clc was asked to stop early");
  }
  return clc_answer(result, snapshot.name);
}

void check_expansion(const backend::Snapshot& snapshot) {
  if (snapshot.language != language::cuda && snapshot.language != language::glsl) return;
  if (!may_expand(snapshot)) return;
  try {
    run_clc(snapshot, "check-" + snapshot.language, {});
  } catch (const Error& error) {
    if (backend::is_refusal_by_clc(error)) throw;
  }
}

}  // namespace kiln::detail
