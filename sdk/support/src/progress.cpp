#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cmath>
#include <cstdio>
#include <kiln/support/progress.hpp>
#include <kiln/support/text.hpp>

namespace kiln::support {
namespace {

constexpr std::chrono::milliseconds terminal_interval{200};
constexpr std::chrono::milliseconds file_interval{3000};
constexpr const char* erase_line = "\r\033[K";

std::size_t terminal_columns() {
  winsize size{};
  return ::ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

Progress::Progress(std::string label, std::uint64_t total)
    : label_(std::move(label)), total_(total), terminal_(::isatty(STDERR_FILENO) != 0) {}

Progress::~Progress() { clear(); }

void Progress::update(std::uint64_t done, std::string_view note) {
  const Clock::time_point now = Clock::now();
  if (now - last_ < (terminal_ ? terminal_interval : file_interval)) return;
  last_ = now;

  std::string line = fmt::format("{}: {}", label_, done);
  if (total_ > 0) line += fmt::format(" of {}", total_);
  if (done > 0 && done < total_) {
    const double share = static_cast<double>(done) / static_cast<double>(total_);
    const double left = std::chrono::duration<double>(now - start_).count() * (1 / share - 1);
    line += fmt::format(" ({:.0f}%), {} left", std::floor(100 * share),
                        format_seconds(std::ceil(left)));
  }
  if (!note.empty()) line += fmt::format(", {}", note);

  // A line that wraps cannot be redrawn.
  line = terminal_ ? erase_line + line.substr(0, terminal_columns() - 1) : line + '\n';
  std::fputs(line.c_str(), stderr);
  drawn_ = terminal_;
}

void Progress::clear() {
  if (drawn_) std::fputs(erase_line, stderr);
  drawn_ = false;
}

}  // namespace kiln::support
