#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <kiln/error.hpp>
#include <kiln/support/files.hpp>
#include <memory>

#include "base/pending_file.hpp"

namespace kiln::support {
namespace {

namespace fs = std::filesystem;
using detail::File;

struct CloseStream {
  void operator()(std::FILE* stream) const noexcept { std::fclose(stream); }
};

[[noreturn]] void fail_on(std::string_view action, const fs::path& file, int reason = errno) {
  throw Error(reason == ENOENT ? ErrorCode::not_found : ErrorCode::io,
              fmt::format("cannot {} '{}': {}", action, file.string(), std::strerror(reason)));
}

bool is_device_or_pipe(const fs::path& file) {
  std::error_code ignored;
  return fs::is_other(file, ignored);
}

/// Takes over `opened`, which is null if `name` could not be opened.
void write_and_close(std::FILE* opened, const fs::path& name,
                     const std::function<void(const ByteSink&)>& produce) {
  std::unique_ptr<std::FILE, CloseStream> stream(opened);
  if (!stream) fail_on("write", name);
  produce([&](std::string_view part) {
    if (!part.empty() && std::fwrite(part.data(), part.size(), 1, stream.get()) != 1) {
      fail_on("write", name);
    }
  });
  if (std::fclose(stream.release()) != 0) fail_on("write", name);
}

}  // namespace

std::string read_file(const fs::path& file) {
  const File input(file, O_RDONLY);
  if (!input) fail_on("read", file);
  try {
    return input.read(input.status(), UINT64_MAX);
  } catch (const std::system_error& error) {
    fail_on("read", file, error.code().value());
  }
}

void check_writable(const fs::path& file) {
  std::error_code ignored;
  if (file.empty()) fail_on("write", file, ENOENT);
  if (fs::is_directory(file, ignored)) fail_on("write", file, EISDIR);
  if (::access(file.c_str(), W_OK) != 0 && errno != ENOENT) fail_on("write", file);
  if (is_device_or_pipe(file)) return;
  const fs::path folder = detail::follow_links(file).parent_path() / ".";
  if (::access(folder.c_str(), W_OK | X_OK) != 0) fail_on("write", file);
}

void write_file(const fs::path& file, std::string_view bytes) {
  stream_file(file, [bytes](const ByteSink& write) { write(bytes); });
}

void stream_file(const fs::path& file, const std::function<void(const ByteSink&)>& produce) {
  check_writable(file);
  if (is_device_or_pipe(file))
    return write_and_close(std::fopen(file.c_str(), "wbe"), file, produce);
  try {
    detail::replace_file(file, [&](const File& output) {
      write_and_close(::fdopen(::fcntl(output.descriptor(), F_DUPFD_CLOEXEC, 0), "wb"), file,
                      produce);
    });
  } catch (const std::system_error& error) {
    fail_on("write", file, error.code().value());
  }
}

}  // namespace kiln::support
