#include "sweep.hpp"

#include <bit>
#include <test_support.hpp>

namespace kiln::test {
namespace {

__extension__ using UnsignedWide = unsigned __int128;

/// A reference from an expression in integers, wrapped to the type `result`.
#define WRAPPED(result, ...)                                                        \
  [=](Number x, Number y, Number z) -> Expected {                                   \
    [[maybe_unused]] const auto a = static_cast<Wide>(x), b = static_cast<Wide>(y), \
                                c = static_cast<Wide>(z);                           \
    const std::optional<Wide> value = __VA_ARGS__;                                  \
    return value ? Expected(wrap(*value, result)) : std::nullopt;                   \
  }

Wide saturate(Wide value, Scalar type) { return std::clamp(value, smallest(type), largest(type)); }
Wide product(Wide a, Wide b) { return static_cast<Wide>(static_cast<UnsignedWide>(a) * b); }
std::optional<Wide> only_if(bool defined, Wide value) {
  return defined ? std::optional(value) : std::nullopt;
}

Wide host_mad_sat(Wide a, Wide b, Wide c, Scalar type) {
  Wide result = 0;
  const bool overflows =
      __builtin_mul_overflow(a, b, &result) || __builtin_add_overflow(result, c, &result);
  return overflows ? largest(type) : saturate(result, type);
}

std::vector<SweepCase> integer_cases(Scalar t) {
  const int bits = bits_in(t);
  const Scalar u = integer_type(bits, false);
  const std::string type = name_of(t);
  const auto pattern = [=](Wide x) { return static_cast<std::uint64_t>(wrap(x, u)); };
  // Some drivers trap on a division that the language leaves open, so none is made.
  const std::string divisor = "select(b, (" + type + "#)1, convert_" +
                              name_of(integer_type(bits, true)) + "#(b == (" + type +
                              ")0 | b == (" + type + ")-1))";
  const auto safe = [=](Wide b) { return b == 0 || b == wrap(-1, t) ? 1 : b; };
  std::vector<SweepCase> cases{
      {"abs(a)", u, {t}, WRAPPED(u, a < 0 ? -a : a)},
      {"abs_diff(a, b)", u, {t, t}, WRAPPED(u, a < b ? b - a : a - b)},
      {"add_sat(a, b)", t, {t, t}, WRAPPED(t, saturate(a + b, t))},
      {"sub_sat(a, b)", t, {t, t}, WRAPPED(t, saturate(a - b, t))},
      {"hadd(a, b)", t, {t, t}, WRAPPED(t, (a + b) >> 1)},
      {"rhadd(a, b)", t, {t, t}, WRAPPED(t, (a + b + 1) >> 1)},
      {"clamp(a, b, c)", t, {t, t, t}, WRAPPED(t, only_if(b <= c, std::min(std::max(a, b), c)))},
      {"min(a, b)", t, {t, t}, WRAPPED(t, std::min(a, b))},
      {"max(a, (" + type + ")3)", t, {t}, WRAPPED(t, std::max<Wide>(a, 3))},
      {"clz(a)", t, {t}, WRAPPED(t, std::countl_zero(pattern(a)) - (64 - bits))},
      {"popcount(a)", t, {t}, WRAPPED(t, std::popcount(pattern(a)))},
      {"mul_hi(a, b)", t, {t, t}, WRAPPED(t, product(a, b) >> bits)},
      {"mad_hi(a, b, c)", t, {t, t, t}, WRAPPED(t, (product(a, b) >> bits) + c)},
      {"mad_sat(a, b, c)", t, {t, t, t}, WRAPPED(t, host_mad_sat(a, b, c, t))},
      {"rotate(a, b)",
       t,
       {t, t},
       WRAPPED(t, Wide{pattern(a)} << (b & (bits - 1)) |
                      Wide{pattern(a)} >> (bits - (b & (bits - 1))))},
      {"bitselect(a, b, c)", t, {t, t, t}, WRAPPED(t, (a & ~c) | (b & c))},
      {"a / " + divisor, t, {t, t}, WRAPPED(t, a / safe(b))},
      {"a % " + divisor, t, {t, t}, WRAPPED(t, a % safe(b))},
      {"a >> (b & (" + type + ")7)", t, {t, t}, WRAPPED(t, a >> (b & 7))},
      {"a < b", Scalar::i32, {t, t}, WRAPPED(Scalar::i32, a < b), 0, 0, false, 16, true},
      {"shuffle2((" + type + "2)(a, b), (" + type + "2)(b, 1), (" + name_of(u) + "4)(c)).z",
       t,
       {t, t, u},
       WRAPPED(t, std::array<Wide, 4>{a, b, b, 1}.at(c & 3)),
       0,
       0,
       false,
       1},
      {"shuffle((" + type + "4)(a, b, 2, 1), (" + name_of(u) + "2)(c)).y",
       t,
       {t, t, u},
       WRAPPED(t, std::array<Wide, 4>{a, b, 2, 1}.at(c & 3)),
       0,
       0,
       false,
       1},
  };
  if (is_signed(t)) {
    cases.push_back({"any((" + type + "3)(a, b, 0)) + 2 * all((" + type + "2)(a, b))",
                     Scalar::i32,
                     {t, t},
                     HOST((a < 0 || b < 0) + 2 * (a < 0 && b < 0)),
                     0,
                     0,
                     false,
                     1});
  }
  if (bits >= 32) {
    cases.push_back({"a >> b", t, {t, t}, WRAPPED(t, a >> (b & (bits - 1)))});
    cases.push_back({"a << b", t, {t, t}, WRAPPED(t, product(a, Wide{1} << (b & (bits - 1))))});
  }
  if (bits == 32) {
    const auto fits = [=](Wide x) { return x == saturate(x * 256, t) / 256; };
    cases.push_back({"mul24(a, b)", t, {t, t}, WRAPPED(t, only_if(fits(a) && fits(b), a * b))});
    cases.push_back(
        {"mad24(a, b, c)", t, {t, t, t}, WRAPPED(t, only_if(fits(a) && fits(b), a * b + c))});
  }
  if (bits < 64) {
    const Scalar twice = integer_type(bits * 2, is_signed(t));
    cases.push_back({"upsample(a, b)", twice, {t, u}, WRAPPED(twice, a * (Wide{1} << bits) + b)});
  }
  return cases;
}

}  // namespace

TEST_CASE("sweep: integer functions and operators") {
  std::vector<SweepCase> cases;
  for (const Scalar type : integer_scalars) {
    std::ranges::move(integer_cases(type), std::back_inserter(cases));
  }
  sweep(cases, 100);
}

}  // namespace kiln::test
