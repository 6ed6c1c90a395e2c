#include "c_api/convert.hpp"

using namespace kiln::c_api;

namespace {

static_assert(static_cast<int>(kiln::LogLevel::debug) == KILN_LOG_DEBUG);

kiln::LogLevel level_from_c(kiln_log_level level) {
  return enum_from_c(level, kiln::LogLevel::debug, "kiln_log_level", kiln::LogLevel::off);
}

}  // namespace

kiln_status kiln_log_set_level(kiln_log_level level) {
  return guarded([&] { kiln::set_log_level(level_from_c(level)); });
}

kiln_status kiln_log_set_callback(kiln_log_callback callback, void* user) {
  return guarded([&] {
    if (callback == nullptr) return kiln::set_log_callback({});
    kiln::set_log_callback([=](kiln::LogLevel level, std::string_view message) {
      callback(user, static_cast<kiln_log_level>(level), std::string(message).c_str());
    });
  });
}

kiln_status kiln_log_write(kiln_log_level level, const char* message) {
  return guarded([&] { kiln::write_log(level_from_c(level), KILN_REQUIRED(message)); });
}

kiln_status kiln_trace_start(const char* file) {
  return guarded([&] { kiln::start_trace(KILN_REQUIRED(file)); });
}

kiln_status kiln_trace_stop() { return guarded(kiln::stop_trace); }
