#include "base/subprocess.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <system_error>

namespace kiln::detail {
namespace {

/// One of a child's standard streams. Unlike a pipe, it never fills up or raises SIGPIPE.
class StreamFile {
 public:
  explicit StreamFile(std::string_view contents = {}) {
    const int made = ::memfd_create("kiln", MFD_CLOEXEC);
    descriptor_ = ::fcntl(made, F_DUPFD_CLOEXEC, 3);  // In case a standard stream is closed.
    ::close(made);
    if (descriptor_ < 0 ||
        ::pwrite(descriptor_, contents.data(), contents.size(), 0) != std::ssize(contents)) {
      const int cause = errno;
      ::close(descriptor_);
      throw std::system_error(cause, std::generic_category(), "memfd_create");
    }
  }
  StreamFile(const StreamFile&) = delete;
  StreamFile& operator=(const StreamFile&) = delete;
  ~StreamFile() { ::close(descriptor_); }

  [[nodiscard]] int descriptor() const { return descriptor_; }

  [[nodiscard]] std::string contents() const {
    std::string bytes(std::max<off_t>(::lseek(descriptor_, 0, SEEK_END), 0), '\0');
    bytes.resize(std::max<ssize_t>(::pread(descriptor_, bytes.data(), bytes.size(), 0), 0));
    return bytes;
  }

 private:
  int descriptor_;
};

pid_t spawn(std::vector<std::string>& arguments, const std::array<StreamFile, 3>& streams) {
  std::vector<char*> pointers;
  pointers.reserve(arguments.size() + 1);
  for (std::string& argument : arguments) pointers.push_back(argument.data());
  pointers.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int i = 0; i < 3; ++i)
    posix_spawn_file_actions_adddup2(&actions, streams[i].descriptor(), i);
  pid_t child = 0;
  const int failure =
      ::posix_spawn(&child, pointers[0], &actions, nullptr, pointers.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0) throw std::system_error(failure, std::generic_category());
  return child;
}

ProcessResult await(pid_t child, std::chrono::duration<double> limit) {
  using End = ProcessResult::End;
  const auto start = std::chrono::steady_clock::now();
  // On a kernel without pidfd_open, poll() ignores the descriptor and just sleeps.
  pollfd watch{static_cast<int>(::syscall(SYS_pidfd_open, child, 0)), POLLIN, 0};
  int status = 0;
  pid_t found = 0;
  while ((found = ::waitpid(child, &status, WNOHANG)) == 0 &&
         std::chrono::steady_clock::now() - start < limit) {
    ::poll(&watch, 1, watch.fd >= 0 ? 100 : 2);
  }
  if (watch.fd >= 0) ::close(watch.fd);

  if (found < 0) return {End::unknown, 0};
  if (found == 0) {
    ::kill(child, SIGKILL);
    while (::waitpid(child, &status, 0) < 0 && errno == EINTR) {
    }
    return {End::timed_out, 0};
  }
  return WIFEXITED(status) ? ProcessResult{End::exited, WEXITSTATUS(status)}
                           : ProcessResult{End::signalled, WTERMSIG(status)};
}

}  // namespace

ProcessResult run_process(std::vector<std::string> arguments, std::string_view input,
                          std::chrono::duration<double> limit) {
  const std::array<StreamFile, 3> streams{StreamFile(input), StreamFile(), StreamFile()};
  ProcessResult result = await(spawn(arguments, streams), limit);
  result.out = streams[1].contents();
  result.err = streams[2].contents();
  return result;
}

}  // namespace kiln::detail
