#pragma once

#include <kiln/error.hpp>
#include <vector>

#include "files/input.hpp"

namespace kiln::sparse {

/// The lines of a text, however it was saved: gzipped or not, with or without a byte order mark and
/// a last newline, and with any system's line ends.
class Lines {
 public:
  Lines(std::unique_ptr<Input> input, std::string_view name)
      : input_(std::move(input)), name_(name) {}

  /// The next line, valid until the next call.
  std::optional<std::string_view> next();
  /// The bytes after that line, if that is known without reading them.
  [[nodiscard]] std::optional<std::uint64_t> bytes_left() const;

  /// Runs `parse`, and adds the name and the current line to any complaint about the text.
  template <class Parse>
  auto locate_errors(const Parse& parse) {
    try {
      return parse();
    } catch (const Error& error) {
      throw located(error);
    }
  }

 private:
  [[nodiscard]] Error located(const Error& error) const;
  void start();
  void refill();

  std::unique_ptr<Input> input_;
  std::string name_;
  std::vector<char> buffer_;
  std::string_view unread_;  ///< Part of `buffer_`.
  std::uint64_t bytes_read_ = 0;
  std::uint64_t number_ = 0;
  char line_end_ = '\n';
  bool exhausted_ = false;
};

}  // namespace kiln::sparse
