#include "expression.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <kiln/error.hpp>
#include <kiln/support/text.hpp>
#include <optional>

namespace kiln::cli {
namespace {

using Integer = std::int64_t;
/// Empty after overflow or division by zero.
using Checked = std::optional<Integer>;

Checked checked_add(Integer a, Integer b) {
  return __builtin_add_overflow(a, b, &a) ? Checked() : a;
}
Checked checked_subtract(Integer a, Integer b) {
  return __builtin_sub_overflow(a, b, &a) ? Checked() : a;
}
Checked checked_multiply(Integer a, Integer b) {
  return __builtin_mul_overflow(a, b, &a) ? Checked() : a;
}
bool can_divide(Integer a, Integer b) { return b != 0 && (b != -1 || a != INT64_MIN); }
bool can_shift(Integer bits) { return bits >= 0 && bits < 63; }

struct Operator {
  std::string_view token;
  int precedence;
  Checked (*apply)(Integer, Integer);
};

// A token comes before those that it starts with.
// clang-format off
constexpr auto operators = std::to_array<Operator>({
    {"||", 1, [](Integer a, Integer b) { return Checked(a != 0 || b != 0); }},
    {"&&", 2, [](Integer a, Integer b) { return Checked(a != 0 && b != 0); }},
    {"|",  3, [](Integer a, Integer b) { return Checked(a | b); }},
    {"&",  4, [](Integer a, Integer b) { return Checked(a & b); }},
    {"==", 5, [](Integer a, Integer b) { return Checked(a == b); }},
    {"!=", 5, [](Integer a, Integer b) { return Checked(a != b); }},
    {"<<", 7, [](Integer a, Integer b) { return can_shift(b) ? checked_multiply(a, Integer{1} << b) : Checked(); }},
    {">>", 7, [](Integer a, Integer b) { return can_shift(b) ? a >> b : Checked(); }},
    {"<=", 6, [](Integer a, Integer b) { return Checked(a <= b); }},
    {">=", 6, [](Integer a, Integer b) { return Checked(a >= b); }},
    {"<",  6, [](Integer a, Integer b) { return Checked(a < b); }},
    {">",  6, [](Integer a, Integer b) { return Checked(a > b); }},
    {"+",  8, checked_add},
    {"-",  8, checked_subtract},
    {"*",  9, checked_multiply},
    {"/",  9, [](Integer a, Integer b) { return can_divide(a, b) ? a / b : Checked(); }},
    {"%",  9, [](Integer a, Integer b) { return can_divide(a, b) ? a % b : Checked(); }},
});
// clang-format on

constexpr int most_nesting = 64;

/// Parses by precedence climbing. Where `live` is false it only checks the syntax, which is how
/// `&&` and `||` pass over their right sides.
class Evaluator {
 public:
  Evaluator(std::string_view text, const Names& names) : whole_(text), rest_(text), names_(names) {}

  Integer run(bool live) {
    const Integer value = binary(1, 0, live);
    if (!rest_.empty()) fail(fmt::format("unexpected '{}'", rest_));
    return value;
  }

 private:
  Integer binary(int least_precedence, int depth, bool live) {
    Integer left = operand(depth, live);
    while (const Operator* found = next_operator(least_precedence)) {
      const bool decided = found->token == (left == 0 ? "&&" : "||");
      const Integer right = binary(found->precedence + 1, depth, live && !decided);
      if (live) left = valid(found->apply(left, right));
    }
    return left;
  }

  Integer operand(int depth, bool live) {
    if (depth > most_nesting) fail("it is nested too deeply");
    if (accept("!")) return operand(depth + 1, live) == 0 ? 1 : 0;
    if (accept("-")) return valid(checked_subtract(0, operand(depth + 1, live)));
    if (accept("(")) {
      const Integer value = binary(1, depth + 1, live);
      if (!accept(")")) fail("a ')' is missing");
      return value;
    }
    const std::string_view word = next_word();
    if (std::isdigit(static_cast<unsigned char>(word.front())) != 0) {
      return support::parse_number<Integer>(word);
    }
    return live ? look_up(word) : 0;
  }

  Integer look_up(std::string_view name) {
    const auto found = names_.find(name);
    if (found == names_.end()) fail(fmt::format("{} is not defined; use -D or --try", name));
    try {
      return support::parse_number<Integer>(found->second);
    } catch (const Error& error) {
      fail(fmt::format("{}: {}", name, error.what()));
    }
  }

  const Operator* next_operator(int least_precedence) {
    skip_space();
    const auto found = std::ranges::find_if(
        operators, [this](const Operator& row) { return rest_.starts_with(row.token); });
    if (found == operators.end() || found->precedence < least_precedence) return nullptr;
    rest_.remove_prefix(found->token.size());
    return &*found;
  }

  std::string_view next_word() {
    const auto end = std::ranges::find_if_not(
        rest_, [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '.'; });
    const std::string_view word(rest_.begin(), end);
    if (word.empty()) fail("a number or a name is missing");
    rest_.remove_prefix(word.size());
    return word;
  }

  bool accept(std::string_view token) {
    skip_space();
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void skip_space() {
    while (rest_.starts_with(' ')) rest_.remove_prefix(1);
  }

  Integer valid(Checked value) {
    if (!value) fail("it overflows or divides by zero");
    return *value;
  }

  [[noreturn]] void fail(std::string_view reason) const {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("cannot evaluate '{}': {}", whole_, reason));
  }

  std::string_view whole_;
  std::string_view rest_;
  const Names& names_;
};

}  // namespace

std::int64_t evaluate(std::string_view expression, const Names& names) {
  return Evaluator(expression, names).run(true);
}

void check_syntax(std::string_view expression) { Evaluator(expression, {}).run(false); }

}  // namespace kiln::cli
