#include "child.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <kiln/backend/wire.hpp>
#include <thread>
#include <utility>

namespace kiln::conformance {
namespace {

[[noreturn]] void be_the_child(int pipe,
                               const std::function<void(const Child::Send&)>& body) noexcept {
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  ::dup2(STDERR_FILENO, STDOUT_FILENO);
  std::FILE* out = ::fdopen(pipe, "w");
  body([&](const std::string& message) {
    const std::string framed = backend::WireWriter().bytes(message).take();
    std::fwrite(framed.data(), 1, framed.size(), out);
    std::fflush(out);
  });
  std::fclose(out);
  std::exit(0);
}

}  // namespace

Child::Child(std::chrono::seconds patience, const std::function<void(const Send&)>& body)
    : patience_(patience) {
  std::array<int, 2> ends{};
  std::fflush(nullptr);  // Or the child would print what is buffered again.
  pid_ = ::pipe2(ends.data(), O_CLOEXEC) == 0 ? ::fork() : -1;
  if (pid_ < 0) {
    throw Error(ErrorCode::io, fmt::format("cannot start a process: {}", std::strerror(errno)));
  }
  ::close(ends[pid_ == 0 ? 0 : 1]);
  if (pid_ == 0) be_the_child(ends[1], body);
  pipe_ = ends[0];
}

Child::~Child() {
  ::close(pipe_);
  if (pid_ == 0) return;
  ::kill(pid_, SIGKILL);
  ::waitpid(pid_, nullptr, 0);
}

bool Child::read_exactly(void* to, std::size_t bytes) {
  for (std::size_t done = 0; done < bytes;) {
    pollfd readable{pipe_, POLLIN};
    const int ready = ::poll(&readable, 1, std::chrono::milliseconds(patience_).count());
    hung_ = ready == 0;
    const ssize_t count =
        ready > 0 ? ::read(pipe_, static_cast<char*>(to) + done, bytes - done) : ready;
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) return false;
    done += count;
  }
  return true;
}

std::optional<std::string> Child::receive() {
  std::uint64_t length = 0;
  if (!read_exactly(&length, sizeof length)) return std::nullopt;
  std::string message(length, '\0');
  if (!read_exactly(message.data(), length)) return std::nullopt;
  return message;
}

std::string Child::fault() {
  const auto deadline = std::chrono::steady_clock::now() + patience_;
  int status = 0;
  while (!hung_ && ::waitpid(pid_, &status, WNOHANG) == 0) {
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
    hung_ = std::chrono::steady_clock::now() > deadline;
  }
  if (hung_) return fmt::format("the process hung: nothing happened for {} s", patience_.count());
  pid_ = 0;
  if (WIFSIGNALED(status)) {
    return fmt::format("the process crashed: {} (signal {})", ::strsignal(WTERMSIG(status)),
                       WTERMSIG(status));
  }
  if (WEXITSTATUS(status) == 0) return {};
  return fmt::format("the process exited with status {}", WEXITSTATUS(status));
}

}  // namespace kiln::conformance
