#include "loader/clc.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cstring>

#include "base/environment.hpp"
#include "base/process.hpp"
#include "base/subprocess.hpp"
#include "base/trace.hpp"

namespace kiln::detail {
namespace {

constexpr std::size_t clc_source_limit = 64 << 20;

double clc_time_limit() {
  const std::string_view text = environment_text("KILN_CLC_TIMEOUT");
  double seconds = 300;
  if (text.empty()) return seconds;
  const auto [end, failure] = std::from_chars(text.begin(), text.end(), seconds);
  if (failure != std::errc() || end != text.end() || !(seconds > 0)) {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("KILN_CLC_TIMEOUT is '{}'; it must be a number of seconds", text));
  }
  return seconds;
}

std::vector<std::string> clc_command(const backend::Snapshot& snapshot, std::string_view output,
                                     const std::vector<std::string>& features) {
  std::vector<std::string> command{clc_path(), fmt::format("--output={}", output),
                                   "--name=" + snapshot.name};
  for (const std::string& feature : features) command.push_back("--feature=" + feature);
  for (const std::string& option : snapshot.options) command.push_back("--option=" + option);
  for (const std::string& folder : snapshot.include_folders) {
    command.push_back("--include=" + folder);
  }
  if (snapshot.debug) command.emplace_back("--debug");
  return command;
}

backend::Binary clc_answer(const ProcessResult& result, const std::string& name, double limit) {
  using End = ProcessResult::End;
  const auto failure = [&](const std::string& what) {
    return Error(ErrorCode::build_failed,
                 fmt::format("kiln-clc {} while compiling '{}'{}{}", what, name,
                             result.err.empty() ? "" : ":\n", result.err));
  };
  if (result.end == End::timed_out) {
    throw failure(fmt::format("was stopped after {} s (KILN_CLC_TIMEOUT sets the limit)", limit));
  }
  if (result.end == End::signalled) {
    throw failure(fmt::format("crashed ({})", ::strsignal(result.code)));
  }
  if (result.code == 2) {
    throw Error(
        ErrorCode::unsupported,
        fmt::format("'{}' does not understand what the plugin asks for '{}'; a plugin for a "
                    "later Kiln needs that Kiln's compiler:\n{}",
                    clc_path().string(), name, result.err));
  }
  const bool refused = result.code == 1 || (result.end == End::unknown && result.out.empty());
  if (refused && !result.err.empty()) throw Error(ErrorCode::build_failed, result.err);
  if (result.code != 0) throw failure(fmt::format("crashed (exit status {})", result.code));
  try {
    return backend::decode_binary(result.out);
  } catch (const Error&) {
    throw failure("gave an answer that this libkiln cannot read");
  }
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

backend::Binary run_clc(const backend::Snapshot& snapshot, std::string_view output,
                        const std::vector<std::string>& features) {
  if (snapshot.text.size() > clc_source_limit) {
    throw Error(ErrorCode::build_failed,
                fmt::format("'{}' has {} bytes of source with its headers; the limit is 64 MiB",
                            snapshot.name, snapshot.text.size()));
  }
  const TraceSpan span("build", "kiln-clc");
  const double limit = clc_time_limit();
  try {
    return clc_answer(run_process(clc_command(snapshot, output, features), snapshot.text,
                                  std::chrono::duration<double>(limit)),
                      snapshot.name, limit);
  } catch (const std::system_error& error) {
    throw Error(ErrorCode::unavailable,
                fmt::format("OpenCL C needs kiln-clc on this backend, and '{}' cannot be run: {}; "
                            "install it, name it in KILN_CLC, or load a bundle",
                            clc_path().string(), error.what()));
  }
}

}  // namespace kiln::detail
