#include "base/file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace kiln::detail {

File::File(const std::string& path, int flags, mode_t mode)
    : descriptor_(TEMP_FAILURE_RETRY(::open(path.c_str(), flags | O_CLOEXEC | O_NOCTTY, mode))) {}

File::~File() {
  const int kept = errno;
  if (descriptor_ >= 0) ::close(descriptor_);
  errno = kept;
}

struct stat File::status() const {
  struct stat status{};
  if (::fstat(descriptor_, &status) != 0) throw_system_error(errno);
  return status;
}

std::string File::read(const struct stat& status, std::uint64_t max_bytes) const {
  constexpr std::size_t least_growth = 4096;
  const auto expected = static_cast<std::uint64_t>(status.st_size);
  if (expected > max_bytes) throw_system_error(EFBIG);
  // The spare byte shows, with no second call, whether the file has grown.
  std::string bytes(expected + 1, '\0');
  std::size_t filled = 0;
  while (true) {
    const ssize_t count =
        TEMP_FAILURE_RETRY(::read(descriptor_, bytes.data() + filled, bytes.size() - filled));
    if (count < 0) throw_system_error(errno);
    filled += count;
    if (filled > max_bytes) throw_system_error(EFBIG);
    if (count == 0 || (filled == expected && S_ISREG(status.st_mode))) break;
    if (filled == bytes.size()) bytes.resize(2 * filled + least_growth);
  }
  bytes.resize(filled);
  return bytes;
}

void File::write(std::string_view bytes) const {
  // Writing past `ulimit -f` would end the process with a signal.
  if (rlimit limit{}; ::getrlimit(RLIMIT_FSIZE, &limit) == 0 && bytes.size() > limit.rlim_cur) {
    throw_system_error(EFBIG);
  }
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t count =
        TEMP_FAILURE_RETRY(::pwrite(descriptor_, bytes.data() + done, bytes.size() - done, done));
    if (count <= 0) throw_system_error(count < 0 ? errno : ENOSPC);
    done += count;
  }
}

void throw_system_error(int code) { throw std::system_error(code, std::generic_category()); }

std::string unique_suffix() {
  std::uint64_t number = 0;
  if (::getentropy(&number, sizeof number) != 0) throw_system_error(errno);
  return fmt::format("{:016x}", number);
}

}  // namespace kiln::detail
