#include "sweep.hpp"

#include <fmt/format.h>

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
    const std::string lanes = bits == 32 ? "4(a).s3210" : "8(a).s76543210";
    cases.push_back({"as_" + type + "(as_uchar" + lanes + ")",
                     t,
                     {t},
                     WRAPPED(t, __builtin_bswap64(pattern(a)) >> (64 - bits)),
                     0,
                     0,
                     false,
                     1});
    cases.push_back({"a >> b", t, {t, t}, WRAPPED(t, a >> (b & (bits - 1)))});
    cases.push_back({"a << b", t, {t, t}, WRAPPED(t, product(a, Wide{1} << (b & (bits - 1))))});
  }
  if (bits == 64) {
    // Each kind of reciprocal: plain, of 65 bits, with a shift first, and none.
    for (const Wide constant : std::to_array<Wide>({3, 7, 1000, 8, -7, 0x100000007, INT64_MIN})) {
      const std::string by = fmt::format("({}){:#x}ul", type, pattern(constant));
      cases.push_back({"a / " + by, t, {t}, WRAPPED(t, a / wrap(constant, t))});
      cases.push_back({"a % " + by, t, {t}, WRAPPED(t, a % wrap(constant, t))});
    }
    for (const int count : {1, 31, 32, 33, 63}) {
      cases.push_back({fmt::format("rotate(a, ({}#){})", type, count),
                       t,
                       {t},
                       WRAPPED(t, std::rotl(pattern(a), count))});
    }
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

std::vector<SweepCase> bit_cases(Scalar t) {
  const int bits = bits_in(t);
  const Scalar u = integer_type(bits, false);
  const Scalar s = integer_type(bits, true);
  const auto reversed = [=](Wide x) {
    Wide result = 0;
    for (int bit = 0; bit < bits; ++bit) result |= (x >> bit & 1) << (bits - 1 - bit);
    return result;
  };
  std::vector<SweepCase> cases{{"bit_reverse(a)", t, {t}, WRAPPED(t, reversed(a))}};
  for (const auto& field : {std::pair{0, bits}, {bits, 0}, {0, 0}, {1, 3}, {bits - 5, 5}}) {
    const int offset = field.first;
    const Wide ones = (Wide{1} << field.second) - 1;
    // The compiler cannot know that `i` is small.
    const std::string place = fmt::format(", {} + i / ROWS, {} + i / ROWS)", offset, field.second);
    const auto extend = [=](Wide x) { return x > ones / 2 ? x - ones - 1 : x; };
    cases.insert(
        cases.end(),
        {{"bitfield_insert(a, b" + place,
          t,
          {t, t},
          WRAPPED(t, (a & ~(ones << offset)) | (b & ones) << offset)},
         {"bitfield_extract_unsigned(a" + place, u, {t}, WRAPPED(u, a >> offset & ones)},
         {"bitfield_extract_signed(a" + place, s, {t}, WRAPPED(s, extend(a >> offset & ones))}});
  }
  return cases;
}

std::vector<SweepCase> dot_cases(Scalar first, Scalar second) {
  const Scalar word = Scalar::u32;
  const Scalar t = integer_type(32, is_signed(first) || is_signed(second));
  const auto dot = [=](Wide a, Wide b) {
    Wide sum = 0;
    for (int shift = 0; shift < 32; shift += 8)
      sum += wrap(a >> shift, first) * wrap(b >> shift, second);
    return sum;
  };
  const std::string packed = fmt::format("_4x8packed_{}{}_{}(a, b", is_signed(first) ? 's' : 'u',
                                         is_signed(second) ? 's' : 'u', name_of(t));
  const std::string vectors = fmt::format("(as_{}4(a), as_{}4(b)", name_of(first), name_of(second));
  std::vector<SweepCase> cases;
  for (const std::string& form : {packed, vectors}) {
    cases.push_back({"dot" + form + ")", t, {word, word}, WRAPPED(t, dot(a, b))});
    cases.push_back({"dot_acc_sat" + form + ", c)",
                     t,
                     {word, word, t},
                     WRAPPED(t, saturate(dot(a, b) + c, t))});
  }
  for (SweepCase& each : cases) each.widest = 1;
  return cases;
}

}  // namespace

TEST_CASE("sweep: ctz") {
  std::vector<SweepCase> cases;
  cases.reserve(integer_scalars.size());
  for (const Scalar t : integer_scalars) {
    cases.push_back(
        {"ctz(a)",
         t,
         {t},
         WRAPPED(t, std::min(std::countr_zero(static_cast<std::uint64_t>(a)), bits_in(t)))});
  }
  sweep(cases, 100, {.option = "-cl-std=CL3.0", .needs = "1"});
}

TEST_CASE("sweep: bit fields and reversal") {
  std::vector<SweepCase> cases;
  for (const Scalar type : integer_scalars)
    std::ranges::move(bit_cases(type), std::back_inserter(cases));
  sweep(cases, 120, {.needs = "defined(cl_khr_extended_bit_ops)"});
}

TEST_CASE("sweep: integer dot products") {
  std::vector<SweepCase> cases;
  for (const Scalar first : {Scalar::i8, Scalar::u8}) {
    for (const Scalar second : {Scalar::i8, Scalar::u8})
      std::ranges::move(dot_cases(first, second), std::back_inserter(cases));
  }
  sweep(
      cases, 100,
      {.option = "-cl-std=CL3.0", .needs = "defined(__opencl_c_integer_dot_product_input_4x8bit)"});
}

TEST_CASE("sweep: integer functions and operators") {
  std::vector<SweepCase> cases;
  for (const Scalar type : integer_scalars) {
    std::ranges::move(integer_cases(type), std::back_inserter(cases));
  }
  sweep(cases, 100);
}

}  // namespace kiln::test
