#include "files/words.hpp"

#include <cmath>

#include "ascii.hpp"
#include "errors.hpp"

namespace kiln::sparse {
namespace {

/// Spells a number as `std::from_chars` wants it. Fortran writes `1.5D+03` or `1.5Q+03`, and drops
/// the letter before three digits, as in `0.15+100`.
std::string in_c_spelling(std::string_view word) {
  if (word.starts_with('+') && !word.starts_with("+-")) word.remove_prefix(1);
  std::string text = lower_case(word);
  const std::size_t exponent = text.find_first_not_of("0123456789.", 1);
  if (exponent == text.npos) return text;
  if (text[exponent] == 'd' || text[exponent] == 'q') text[exponent] = 'e';
  const bool is_sign = text[exponent] == '+' || text[exponent] == '-';
  if (is_sign && text.size() == exponent + 4 && text.find('.') < exponent) {
    text.insert(exponent, 1, 'e');
  }
  return text;
}

[[noreturn]] void refuse_number(std::string_view word, std::string_view what) {
  std::string_view advice;
  if (word.find(',') != word.npos) {
    advice = "; write a decimal comma as a point, and separate numbers by spaces alone";
  } else if (word.find(';') != word.npos) {
    advice = "; separate numbers by spaces";
  }
  refuse("the {} {} is not a number{}", what, quoted(word), advice);
}

double parse_real(std::string_view word, std::string_view what) {
  const std::string text = in_c_spelling(word);
  const char* const end = text.data() + text.size();
  double number = 0;
  const auto [stop, error] = std::from_chars(text.data(), end, number);
  if (stop != end || error == std::errc::invalid_argument) refuse_number(word, what);
  if (error == std::errc()) return number;
  if (text.find("e-") != text.npos) return 0;  // Too small for a double.
  refuse("the {} {} is beyond the range of a double", what, quoted(word));
}

}  // namespace

std::string quoted(std::string_view word) {
  constexpr std::size_t longest = 40;
  std::string text = "'";
  for (const unsigned char letter : word.substr(0, longest)) {
    text +=
        letter >= ' ' && letter <= '~' ? std::string(1, letter) : fmt::format("\\x{:02x}", letter);
  }
  return text + (word.size() > longest ? "...'" : "'");
}

std::string_view Words::word() {
  const char* const first = next_;
  while (next_ != end_ && !is_space(*next_)) ++next_;
  const std::string_view text(first, next_);
  skip_spaces();
  return text;
}

std::size_t Words::count() const {
  std::size_t words = 0;
  for (Words rest = *this; !rest.done(); rest.word()) ++words;
  return words;
}

std::string_view Words::required_word(std::string_view what) {
  if (done()) refuse("the line ends before its {}", what);
  return word();
}

double Words::unusual_real(std::string_view what) { return parse_real(required_word(what), what); }

// Programs that save a table of doubles write the index 3 as 3.0 or 3.000000e+00.
std::uint64_t Words::unusual_whole_number(std::string_view what) {
  const std::string_view text = required_word(what);
  std::uint64_t exact = 0;
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), exact);
  if (error == std::errc() && stop == text.data() + text.size()) return exact;

  const double number = parse_real(text, what);
  if (text.size() > 4 && text.ends_with(".000")) {
    refuse("the {} {} is ambiguous; write it with digits alone", what, quoted(text));
  }
  if (number < 0) refuse("the {} {} is negative", what, quoted(text));
  if (number != std::floor(number)) refuse("the {} {} is not a whole number", what, quoted(text));
  constexpr double first_inexact = 0x1p53;
  if (number >= first_inexact) refuse("the {} {} is too large", what, quoted(text));
  return static_cast<std::uint64_t>(number);
}

void Words::refuse_index(std::string_view what, std::uint64_t number, std::uint64_t size) {
  if (number == 0) {
    refuse("the {} is 0, but indices count from 1; if the file is 0-based, add 1 to each", what);
  }
  refuse("the {} {} is out of range: the size is {}", what, number, size);
}

void Words::refuse_extra(std::string_view expected) {
  refuse("{} is one word too many: the line should hold {}", quoted(word()), expected);
}

}  // namespace kiln::sparse
