#pragma once

#include <sys/types.h>

#include <chrono>
#include <functional>
#include <optional>
#include <string>

namespace kiln::conformance {

/// A forked process that sends messages to this one. It is killed on destruction.
class Child {
 public:
  using Send = std::function<void(const std::string& message)>;

  /// The child calls `body` and then exits as a program does, running its static destructors.
  /// Each wait for it lasts at most `patience`.
  Child(std::chrono::seconds patience, const std::function<void(const Send&)>& body);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  /// The next message; empty if the child has ended or hung.
  std::optional<std::string> receive();
  /// Waits for the child to end, and says how that went wrong; empty if it exited cleanly.
  std::string fault();
  [[nodiscard]] bool hung() const { return hung_; }

 private:
  bool read_exactly(void* to, std::size_t bytes);

  std::chrono::seconds patience_;
  pid_t pid_ = 0;
  int pipe_ = -1;
  bool hung_ = false;
};

}  // namespace kiln::conformance
