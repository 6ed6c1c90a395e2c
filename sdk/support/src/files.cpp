#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <kiln/error.hpp>
#include <kiln/support/files.hpp>
#include <memory>
#include <random>

namespace kiln::support {
namespace {

namespace fs = std::filesystem;

struct CloseStream {
  void operator()(std::FILE* stream) const noexcept { std::fclose(stream); }
};
using Stream = std::unique_ptr<std::FILE, CloseStream>;

[[noreturn]] void fail_on(std::string_view action, const fs::path& file, int reason = errno) {
  throw Error(reason == ENOENT ? ErrorCode::not_found : ErrorCode::io,
              fmt::format("cannot {} '{}': {}", action, file.string(), std::strerror(reason)));
}

/// Where `file` leads, whether or not anything is there yet.
fs::path follow_links(fs::path file) {
  constexpr int most_links = 40;
  std::error_code error;
  for (int i = 0; i < most_links && fs::is_symlink(file, error); ++i) {
    file = file.parent_path() / fs::read_symlink(file, error);
  }
  return file;
}

bool is_device_or_pipe(const fs::path& file) {
  std::error_code ignored;
  return fs::is_other(file, ignored);
}

void write_and_close(Stream stream, const fs::path& name,
                     const std::function<void(const ByteSink&)>& produce) {
  produce([&](std::string_view part) {
    if (!part.empty() && std::fwrite(part.data(), part.size(), 1, stream.get()) != 1) {
      fail_on("write", name);
    }
  });
  if (std::fflush(stream.get()) != 0) fail_on("write", name);
  if (::fdatasync(::fileno(stream.get())) != 0 && errno != EINVAL) fail_on("write", name);
  if (std::fclose(stream.release()) != 0) fail_on("write", name);
}

}  // namespace

std::string read_file(const fs::path& file) {
  const Stream stream(std::fopen(file.c_str(), "rbe"));
  struct stat status{};
  if (!stream || ::fstat(::fileno(stream.get()), &status) != 0) fail_on("read", file);

  std::string bytes(std::max<std::size_t>(status.st_size + 1, BUFSIZ), '\0');
  std::size_t size = 0;
  while ((size += std::fread(&bytes[size], 1, bytes.size() - size, stream.get())) == bytes.size()) {
    bytes.resize(2 * size);
  }
  if (std::ferror(stream.get()) != 0) fail_on("read", file);
  bytes.resize(size);
  return bytes;
}

void check_writable(const fs::path& file) {
  std::error_code ignored;
  if (file.empty()) fail_on("write", file, ENOENT);
  if (fs::is_directory(file, ignored)) fail_on("write", file, EISDIR);
  if (::access(file.c_str(), W_OK) != 0 && errno != ENOENT) fail_on("write", file);
  if (is_device_or_pipe(file)) return;
  const fs::path folder = follow_links(file).parent_path() / ".";
  if (::access(folder.c_str(), W_OK | X_OK) != 0) fail_on("write", file);
}

void write_file(const fs::path& file, std::string_view bytes) {
  stream_file(file, [bytes](const ByteSink& write) { write(bytes); });
}

void stream_file(const fs::path& file, const std::function<void(const ByteSink&)>& produce) {
  check_writable(file);
  if (is_device_or_pipe(file)) {
    Stream stream(std::fopen(file.c_str(), "wbe"));
    if (!stream) fail_on("write", file);
    write_and_close(std::move(stream), file, produce);
    return;
  }

  const fs::path target = follow_links(file);
  const fs::path temporary =
      target.parent_path() / fmt::format(".kiln-{}-{:08x}.tmp", ::getpid(), std::random_device{}());
  Stream stream(std::fopen(temporary.c_str(), "wbxe"));
  if (!stream) fail_on("write", file);
  try {
    struct stat old{};
    if (::stat(target.c_str(), &old) == 0) ::fchmod(::fileno(stream.get()), old.st_mode & 0777);
    write_and_close(std::move(stream), file, produce);
    if (std::rename(temporary.c_str(), target.c_str()) != 0) fail_on("write", file);
  } catch (...) {
    ::unlink(temporary.c_str());
    throw;
  }
}

}  // namespace kiln::support
