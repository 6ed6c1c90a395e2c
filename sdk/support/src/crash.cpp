#include <atomic>
#include <cerrno>
#include <csignal>
#include <kiln/support/crash.hpp>
#include <tuple>

#include "output.hpp"

namespace kiln::support {
namespace {

/// Written ahead, as a signal handler may not allocate.
struct LastWords {
  std::string line;
  std::string document;
  int document_file = -1;
};

/// Never destroyed: a damaged heap may show only at exit.
LastWords& last_words() {
  static auto* const words = new LastWords;
  return *words;
}

void say_last_words(int) {
  static std::atomic_flag said;
  while (said.test_and_set()) ::pause();  // Several of a kernel's threads fault at once.
  const LastWords& words = last_words();
  std::ignore = ::write(STDERR_FILENO, words.line.data(), words.line.size());
  std::ignore = ::write(words.document_file, words.document.data(), words.document.size());
  ::_exit(1);
}

}  // namespace

void explain_crashes(const Context& context, const std::string& message) {
  LastWords& words = last_words();
  words.line = program_invocation_short_name + (": " + message + "\n");
  if (context.json) {
    words.document = Json(context.report).set("error", message).dump() + '\n';
    words.document_file = ::fileno(report_stream());
  }
  for (const int signal : {SIGSEGV, SIGBUS, SIGABRT}) std::signal(signal, say_last_words);
}

}  // namespace kiln::support
