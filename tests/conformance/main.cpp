// test-conformance [TEXT] runs the rules whose names hold TEXT on the devices that
// KILN_TEST_DEVICES lists, or else on every device found.
#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <kiln/backend/convert.hpp>
#include <kiln/conformance.hpp>

int main(int argc, char** argv) try {
  using namespace kiln::conformance;
  const char* listed = std::getenv("KILN_TEST_DEVICES");
  const auto print = [](const Result& result) {
    fmt::print(stderr, "{:7} {} {}{}{}\n", to_string(result.verdict), result.device, result.rule,
               result.detail.empty() ? "" : "\n        ", result.detail);
  };
  const std::vector<Result> results =
      run({.devices = kiln::backend::split(listed != nullptr ? listed : "", ','),
           .only = argc > 1 ? argv[1] : "",
           .progress = print});
  const auto count = [&](Verdict verdict) {
    return std::ranges::count(results, verdict, &Result::verdict);
  };
  fmt::print("{} passed, {} failed, {} skipped\n", count(Verdict::passed), count(Verdict::failed),
             count(Verdict::skipped));
  return count(Verdict::failed) == 0 ? 0 : 1;
} catch (const std::exception& error) {
  fmt::print(stderr, "test-conformance: {}\n", error.what());
  return 1;
}
