#define DOCTEST_CONFIG_IMPLEMENT
#include "rule_runner.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <mutex>
#include <sstream>

#include "subject.hpp"

namespace kiln::conformance {
namespace {

constexpr std::size_t most_failures_shown = 5;

/// What doctest has reported. Its reporters take no state of ours.
struct Findings {
  std::vector<std::string> names;
  std::mutex mutex;  ///< For `failures`: Kiln may log from any thread.
  std::vector<std::string> failures;
  int assertions = 0;

  void fail(const std::string& failure) {
    const std::scoped_lock lock(mutex);
    if (failures.size() < most_failures_shown) failures.push_back(failure);
  }
};

Findings& findings() {
  static Findings current;
  return current;
}

struct Collector final : doctest::IReporter {
  explicit Collector(const doctest::ContextOptions&) {}

  static void fail_at(const char* file, int line, const std::string& what) {
    std::ostringstream text;
    text << std::filesystem::path(file).filename().string() << ':' << line << ": " << what;
    for (int index = 0; index < get_num_active_contexts(); ++index) {
      text << " [";
      get_active_contexts()[index]->stringify(&text);
      text << ']';
    }
    findings().fail(text.str());
  }

  void report_query(const doctest::QueryData& cases) override {
    for (unsigned index = 0; index < cases.num_data; ++index) {
      findings().names.emplace_back(cases.data[index]->m_name);
    }
  }
  void log_assert(const doctest::AssertData& data) override {
    if (!data.m_failed) return;
    // KILN_CHECK_NO_FAULT says what is wrong in its context.
    if (std::string_view(data.m_expr).starts_with("kiln_fault"))
      return fail_at(data.m_file, data.m_line, "wrong");
    fail_at(data.m_file, data.m_line,
            fmt::format("expected {}, found {}", data.m_expr,
                        (data.m_threw ? data.m_exception : data.m_decomp).c_str()));
  }
  void log_message(const doctest::MessageData& data) override {
    fail_at(data.m_file, data.m_line, data.m_string.c_str());
  }
  void test_case_exception(const doctest::TestCaseException& thrown) override {
    findings().fail(thrown.error_string.c_str());
  }
  void test_case_end(const doctest::CurrentTestCaseStats& stats) override {
    findings().assertions = stats.numAssertsCurrentTest;
  }

  void test_run_start() override {}
  void test_run_end(const doctest::TestRunStats&) override {}
  void test_case_start(const doctest::TestCaseData&) override {}
  void test_case_reenter(const doctest::TestCaseData&) override {}
  void test_case_skipped(const doctest::TestCaseData&) override {}
  void subcase_start(const doctest::SubcaseSignature&) override {}
  void subcase_end() override {}
};

DOCTEST_REGISTER_REPORTER("collector", 1, Collector);

}  // namespace

std::vector<std::string> rule_names() {
  const std::array arguments{"--list-test-cases", "--reporters=collector"};
  doctest::Context(arguments.size(), arguments.data()).run();
  return std::exchange(findings().names, {});
}

Result run_rule(std::size_t index) {
  set_log_callback([](LogLevel level, std::string_view message) {
    if (level == LogLevel::error) findings().fail(fmt::format("Kiln logged an error: {}", message));
    fmt::print(stderr, "kiln: {}\n", message);
  });
  doctest::Context context;
  context.addFilter("reporters", "collector");
  context.setOption("first", static_cast<int>(index + 1));
  context.setOption("last", static_cast<int>(index + 1));
  context.run();

  const std::scoped_lock lock(findings().mutex);
  const std::vector<std::string> failures = std::exchange(findings().failures, {});
  const std::vector<std::string> skips = std::exchange(subject().skips, {});
  if (!failures.empty()) {
    return {.verdict = Verdict::failed, .detail = fmt::to_string(fmt::join(failures, "\n"))};
  }
  return {.verdict = findings().assertions > 0 ? Verdict::passed : Verdict::skipped,
          .detail = fmt::to_string(fmt::join(skips, "; "))};
}

}  // namespace kiln::conformance
