#define DOCTEST_CONFIG_IMPLEMENT
#include <atomic>
#include <cstdlib>
#include <iostream>

#include "test_support.hpp"

int main(int argc, char** argv) {
  const kiln::test::TempFolder cache;
  ::setenv("KILN_CACHE_DIR", (cache / "kiln").c_str(), 1);
  for (const char* name : {"KILN_CACHE", "KILN_CACHE_SIZE", "KILN_DEVICE"}) ::unsetenv(name);

  static std::atomic<int> logged_errors = 0;
  kiln::set_log_callback([](kiln::LogLevel level, std::string_view message) {
    if (level == kiln::LogLevel::error) ++logged_errors;
    std::cerr << "kiln: " << message << '\n';
  });

  const int status = doctest::Context(argc, argv).run();
  if (logged_errors > 0) std::cerr << "failed: Kiln logged " << logged_errors << " errors\n";
  return status != 0 || logged_errors > 0 ? 1 : 0;
}
