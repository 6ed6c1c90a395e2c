#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "files/lines.hpp"

namespace kiln::sparse {

/// The words of one line, up to a comment. A word that is not what was asked for throws, with
/// `what` naming the thing that was expected, such as "row index".
///
/// Plain numbers are parsed inline. Other spellings, and all errors, take a slower path.
class Words {
 public:
  explicit Words(std::string_view line) : next_(line.data()), end_(line.data() + line.size()) {
    skip_spaces();
  }

  [[nodiscard]] bool done() const { return next_ == end_ || *next_ == '%' || *next_ == '#'; }
  /// How many are left.
  [[nodiscard]] std::size_t count() const;

  /// Empty at the end of the line. Takes the words of a comment too.
  std::string_view word();

  std::uint64_t whole_number(std::string_view what) {
    std::uint64_t number = 0;
    return accept(scan_digits(next_, number)) ? number : unusual_whole_number(what);
  }
  /// Takes an index from 1 to `size`, and returns it counted from 0.
  std::uint64_t index(std::string_view what, std::uint64_t size) {
    const std::uint64_t number = whole_number(what);
    if (number == 0 || number > size) refuse_index(what, number, size);
    return number - 1;
  }
  double real(std::string_view what) {
    const bool negative = next_ != end_ && *next_ == '-';
    if (std::uint64_t whole = 0; accept(scan_digits(next_ + (negative ? 1 : 0), whole))) {
      return negative ? -static_cast<double>(whole) : static_cast<double>(whole);
    }
    double number = 0;
    const auto [stop, error] = std::from_chars(next_, end_, number);
    return error == std::errc() && accept(stop) ? number : unusual_real(what);
  }

  /// Throws if a word is left. `expected` says what the line should hold.
  void finish(std::string_view expected) {
    if (!done()) refuse_extra(expected);
  }

 private:
  static bool is_space(char letter) { return letter == ' ' || (letter >= '\t' && letter <= '\r'); }

  void skip_spaces() {
    while (next_ != end_ && is_space(*next_)) ++next_;
  }
  /// Returns where the digits stop, or null if there is none or so many that they might overflow.
  const char* scan_digits(const char* first, std::uint64_t& number) const {
    constexpr std::ptrdiff_t safe_digits = 19;
    const char* stop = first;
    for (; stop != end_ && *stop >= '0' && *stop <= '9'; ++stop)
      number = 10 * number + (*stop - '0');
    return stop != first && stop - first <= safe_digits ? stop : nullptr;
  }
  /// Moves on if a number that stops at `stop` is the whole word.
  bool accept(const char* stop) {
    if (stop == nullptr || (stop != end_ && !is_space(*stop))) return false;
    next_ = stop;
    skip_spaces();
    return true;
  }

  std::string_view required_word(std::string_view what);
  std::uint64_t unusual_whole_number(std::string_view what);
  double unusual_real(std::string_view what);
  [[noreturn]] static void refuse_index(std::string_view what, std::uint64_t number,
                                        std::uint64_t size);
  [[noreturn]] void refuse_extra(std::string_view expected);

  const char* next_;
  const char* end_;
};

/// The next line that is neither blank nor a comment.
inline std::optional<Words> next_words(Lines& lines) {
  while (const std::optional<std::string_view> line = lines.next()) {
    if (const Words words(*line); !words.done()) return words;
  }
  return std::nullopt;
}

/// A word from a file, made short and printable for a message.
std::string quoted(std::string_view word);

}  // namespace kiln::sparse
