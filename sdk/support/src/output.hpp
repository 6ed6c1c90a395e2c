#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <cstdio>

namespace kiln::support {

/// The stream for the JSON report: where standard output pointed at first. The first call points
/// standard output at standard error. That is never undone, as drivers flush a kernel's printf as
/// late as at exit.
inline std::FILE* report_stream() {
  static std::FILE* const stream = [] {
    std::FILE* original = ::fdopen(::fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1), "w");
    if (original == nullptr) return stdout;
    ::dup2(STDERR_FILENO, STDOUT_FILENO);
    return original;
  }();
  return stream;
}

}  // namespace kiln::support
