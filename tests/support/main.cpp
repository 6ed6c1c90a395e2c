#define DOCTEST_CONFIG_IMPLEMENT
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <atomic>
#include <cstdlib>
#include <iostream>
#include <set>

#include "test_support.hpp"

namespace {

/// What CTest and scripts/gpu-host take to mean that nothing ran.
constexpr int all_skipped_status = 77;

std::set<std::string> reasons_to_skip;  // Of the test that is running.
bool all_skipped = false;

/// doctest's report, in which a test that skips before it has checked anything is not a pass.
class Reporter final : public doctest::ConsoleReporter {
 public:
  using ConsoleReporter::ConsoleReporter;

  void test_case_end(const doctest::CurrentTestCaseStats& stats) override {
    ConsoleReporter::test_case_end(stats);
    if (reasons_to_skip.empty()) return;
    const bool whole = stats.numAssertsCurrentTest == 0 && stats.testCaseSuccess;
    skipped_ += whole;
    s << fmt::format("skipped{}: {}: {}\n", whole ? "" : " in part", tc->m_name,
                     fmt::join(reasons_to_skip, "; "));
    reasons_to_skip.clear();
  }

  void test_run_end(const doctest::TestRunStats& stats) override {
    doctest::TestRunStats counted = stats;
    counted.numTestCasesPassingFilters -= skipped_;
    all_skipped = skipped_ > 0 && counted.numTestCasesPassingFilters == 0;
    ConsoleReporter::test_run_end(counted);
  }

 private:
  unsigned skipped_ = 0;
};

}  // namespace

REGISTER_REPORTER("kiln", 0, Reporter);

void kiln::test::skip(const std::string& reason) { reasons_to_skip.insert(reason); }

int main(int argc, char** argv) {
  const kiln::test::TempFolder cache;
  ::setenv("KILN_CACHE_DIR", (cache / "kiln").c_str(), 1);
  for (const char* name : {"KILN_CACHE", "KILN_CACHE_SIZE", "KILN_DEVICE"}) ::unsetenv(name);

  static std::atomic<int> logged_errors = 0;
  kiln::set_log_callback([](kiln::LogLevel level, std::string_view message) {
    if (level == kiln::LogLevel::error) ++logged_errors;
    std::cerr << "kiln: " << message << '\n';
  });

  doctest::Context context;
  context.setOption("reporters", "kiln");
  context.applyCommandLine(argc, argv);
  const int status = context.run();
  if (logged_errors > 0) std::cerr << "failed: Kiln logged " << logged_errors << " errors\n";
  if (status != 0 || logged_errors > 0) return 1;
  return all_skipped ? all_skipped_status : 0;
}
