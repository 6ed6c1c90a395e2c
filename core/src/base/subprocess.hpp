#pragma once

#include <chrono>
#include <string>
#include <string_view>
#include <vector>

namespace kiln::detail {

struct ProcessResult {
  enum class End {
    exited,
    signalled,
    timed_out,
    unknown,  ///< The application collects or ignores its children, so the status is lost.
  };
  End end;
  int code;  ///< The exit status or signal.
  std::string out;
  std::string err;
};

/// Runs the program at `arguments[0]`, with no shell, and kills it after `limit`. Throws
/// `std::system_error` if it cannot start.
ProcessResult run_process(std::vector<std::string> arguments, std::string_view input,
                          std::chrono::duration<double> limit);

}  // namespace kiln::detail
