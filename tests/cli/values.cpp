#include <random>

#include "expression.hpp"
#include "host_data.hpp"
#include "test_support.hpp"

namespace kiln::test {
namespace {

cli::HostData data_of(std::string_view text, Scalar scalar, std::uint32_t lanes = 1) {
  return cli::make_data(cli::parse_value(text), Type::of(scalar, lanes));
}

}  // namespace

TEST_CASE("expressions follow C") {
  const cli::Names names{{"N", "12"}, {"ZERO", "0"}, {"T", "float"}};
  const std::pair<const char*, std::int64_t> cases[] = {
      {"1 + 2 * 3", 7},
      {"(1 + 2) * 3", 9},
      {"N - 4 - 2", 6},
      {"N / 5 * 5", 10},
      {"-N % 5", -2},
      {"1 << 2 + 1", 8},
      {"N >> 2 <= 3", 1},
      {"N & 4 | 1", 5},
      {"!N == ZERO", 1},
      {"1e3 + 0x10", 1016},
      {"1 || 0 && 0", 1},
      {"ZERO != 0 && N / ZERO > 1", 0},
      {"ZERO == 0 || N % ZERO", 1},
  };
  for (const auto& [text, value] : cases) {
    INFO(text);
    CHECK(cli::evaluate(text, names) == value);
  }
  for (const char* text :
       {"", "1 +", "(1", "1 2", "N = 1", "M", "T", "1.5", "N / ZERO", "1 << 64", "9e18 * 2"}) {
    CHECK(error_of([&] { cli::evaluate(text, names); }).code() == ErrorCode::invalid_argument);
  }
  CHECK_CONTAINS(error_of([] { cli::evaluate(std::string(100000, '('), {}); }).what(),
                 "too deeply");
}

TEST_CASE("values fit their types exactly, or are refused") {
  CHECK(data_of("18446744073709551615", Scalar::u64).at(0) == UINT64_MAX);
  CHECK(data_of("-9223372036854775808", Scalar::i64).at(0) == INT64_MIN);
  CHECK(data_of("0.1", Scalar::f32).at(0) == 0.1F);
  CHECK(data_of("iota:300", Scalar::u8).at(257) == 1);
  CHECK(data_of("zeros:2", Scalar::f32, 3).bytes.size() == 32);
  CHECK(data_of("random:64", Scalar::f32).bytes == data_of("random:64", Scalar::f32).bytes);
  CHECK(cli::parse_value("zeros:4.npy:f64").text == "zeros:4.npy");
  for (const char* text : {"256", "-1", "0.5", "nan", "1,,2", "--1", "1:f128", "zeros:-1", ""}) {
    CHECK(error_of([&] { data_of(text, Scalar::u8); }).code() == ErrorCode::invalid_argument);
  }
  CHECK_CONTAINS(error_of([] { data_of("1e39", Scalar::f32); }).what(), "out of range");
  CHECK_CONTAINS(error_of([] { data_of("1,2,3", Scalar::f32, 2); }).what(), "float2");
}

TEST_CASE("results differ beyond the tolerance, and integers by any amount") {
  const auto differs = [](const char* actual, const char* expected, Scalar scalar = Scalar::f32) {
    return cli::first_difference(data_of(actual, scalar), data_of(expected, scalar), 0.01)
        .has_value();
  };
  CHECK_FALSE(differs("100.5,0.1,nan", "100,0,nan"));
  CHECK(differs("102,0", "100,0"));
  CHECK(differs("nan", "1"));
  CHECK(differs("1", "inf"));
  CHECK(differs("1", "1,1"));
  CHECK(differs("1001", "1000", Scalar::i32));
}

TEST_CASE("any text is a value or a clear error") {
  constexpr std::array parts{"zeros:", "local:", "@", ":f32", ".npy", ",", "-",  "1",
                             "e",      "9",      "(", "<<",   "x",    ":", "0x", " "};
  std::mt19937 random(7);
  int accepted = 0;
  for (int round = 0; round < 5000; ++round) {
    std::string text;
    for (auto count = random() % 6; count > 0; --count) text += parts.at(random() % parts.size());
    try {
      cli::parse_value(text);
      ++accepted;
    } catch (const Error& error) {
      CHECK_CONTAINS(error.what(), "a value is");
    }
  }
  CHECK(accepted > 100);
}

}  // namespace kiln::test
