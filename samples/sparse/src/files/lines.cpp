#include "files/lines.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "errors.hpp"
#include "files/gzip.hpp"

namespace kiln::sparse {
namespace {

constexpr std::size_t first_buffer_size = 1 << 16;
constexpr std::size_t longest_line = 1 << 24;

}  // namespace

std::optional<std::string_view> Lines::next() {
  if (buffer_.empty()) start();
  std::size_t end = unread_.find(line_end_);
  while (end == unread_.npos && !exhausted_) {
    refill();
    end = unread_.find(line_end_);
  }
  if (unread_.empty()) return std::nullopt;
  const std::string_view line = unread_.substr(0, end);
  unread_.remove_prefix(std::min(line.size() + 1, unread_.size()));
  ++number_;
  return line;
}

void Lines::start() {
  buffer_.resize(first_buffer_size);
  refill();
  if (is_gzip(unread_)) {
    input_ = gunzip(std::exchange(unread_, {}), std::move(input_));
    refill();
  }
  if (unread_.starts_with("\xff\xfe") || unread_.starts_with("\xfe\xff")) {
    refuse("the file is in UTF-16; save it as UTF-8 or ASCII");
  }
  constexpr std::size_t tar_mark = 257;
  if (unread_.size() > tar_mark && unread_.substr(tar_mark).starts_with("ustar") &&
      unread_[tar_mark - 1] == '\0') {
    refuse("the file is a tar archive; unpack it, and name the matrix inside");
  }
  if (unread_.starts_with("\xef\xbb\xbf")) unread_.remove_prefix(3);
  if (unread_.find('\n') == unread_.npos && unread_.find('\r') != unread_.npos) line_end_ = '\r';
}

/// Moves the unfinished line to the front of the buffer, and reads on behind it.
void Lines::refill() {
  const std::size_t kept = unread_.size();
  if (kept >= longest_line) {
    ++number_;
    refuse("the line is longer than {} MiB, so this is not a text file", longest_line >> 20);
  }
  if (kept > 0) std::memmove(buffer_.data(), unread_.data(), kept);
  if (kept == buffer_.size()) buffer_.resize(2 * kept);
  const std::size_t count = input_->read(std::span(buffer_).subspan(kept));
  bytes_read_ += count;
  exhausted_ = kept + count < buffer_.size();
  unread_ = {buffer_.data(), kept + count};
}

std::optional<std::uint64_t> Lines::bytes_left() const {
  if (exhausted_) return unread_.size();
  const std::optional<std::uint64_t> size = input_->size();
  if (!size || *size < bytes_read_) return std::nullopt;
  return *size - bytes_read_ + unread_.size();
}

Error Lines::located(const Error& error) const {
  if (error.code() == ErrorCode::io) return error;
  return {error.code() == ErrorCode::out_of_memory ? error.code() : ErrorCode::bad_format,
          fmt::format("{}, line {}: {}", name_, std::max<std::uint64_t>(number_, 1), error.what())};
}

}  // namespace kiln::sparse
