#include <array>
#include <new>

#include "c_api/convert.hpp"

namespace kiln::c_api {
namespace {

static_assert(static_cast<int>(ErrorCode::invalid_argument) == KILN_INVALID_ARGUMENT &&
              static_cast<int>(ErrorCode::internal) == KILN_INTERNAL);

constexpr const char* no_host_memory = "out of host memory";

/// `last_error` points into `text`, or to a literal if there was no memory for that.
thread_local const char* last_error = "";
/// Of the latest failure since a callback began.
thread_local kiln_status last_status = KILN_OK;
thread_local bool thread_ending = false;
thread_local struct ErrorText {
  std::string text;
  ~ErrorText() {
    last_error = "";
    thread_ending = true;
  }
} error_text;

kiln_status remember(kiln_status status, const char* message) noexcept {
  last_status = status;
  last_error = kiln_status_name(status);
  // Exit handlers run after the destructors of thread-local objects.
  if (thread_ending) return status;
  try {
    last_error = error_text.text.assign(message).c_str();
  } catch (const std::bad_alloc&) {
    last_error = no_host_memory;
  }
  return status;
}

}  // namespace

kiln_status current_failure() noexcept {
  try {
    throw;
  } catch (const Error& error) {
    return remember(static_cast<kiln_status>(error.code()), error.what());
  } catch (const std::bad_alloc&) {
    return remember(KILN_OUT_OF_MEMORY, no_host_memory);
  } catch (const std::exception& error) {
    return remember(KILN_INTERNAL, error.what());
  } catch (...) {
    return remember(KILN_INTERNAL, "an unknown exception");
  }
}

void refuse_null(const char* name) {
  throw Error(ErrorCode::invalid_argument, std::string(name) + " is null");
}

void begin_callback() { last_status = KILN_OK; }

void end_callback(const char* name, kiln_status status) {
  if (status == KILN_OK) return;
  const int number = status;
  if (number < KILN_OK || number > KILN_INTERNAL) {
    throw Error(
        ErrorCode::invalid_argument,
        fmt::format("the callback '{}' returned {}, which is not a kiln_status", name, number));
  }
  throw Error(static_cast<ErrorCode>(number),
              status == last_status
                  ? last_error
                  : fmt::format("the callback '{}' returned {}", name, kiln_status_name(status)));
}

}  // namespace kiln::c_api

kiln_status kiln_fail(kiln_status status, const char* message) {
  return kiln::c_api::remember(status, message != nullptr ? message : kiln_status_name(status));
}

const char* kiln_last_error() { return kiln::c_api::last_error; }

const char* kiln_status_name(kiln_status status) {
  constexpr std::array names{"KILN_OK",
                             "KILN_INVALID_ARGUMENT",
                             "KILN_NOT_FOUND",
                             "KILN_UNAVAILABLE",
                             "KILN_UNSUPPORTED",
                             "KILN_BUILD_FAILED",
                             "KILN_OUT_OF_MEMORY",
                             "KILN_DEVICE_LOST",
                             "KILN_EXECUTION_FAILED",
                             "KILN_IO",
                             "KILN_BAD_FORMAT",
                             "KILN_INTERNAL"};
  static_assert(names.size() == KILN_INTERNAL + 1);
  const auto index = static_cast<std::size_t>(status);
  return index < names.size() ? names[index] : "an unknown status";
}

const char* kiln_version() { return kiln::c_api::literal(kiln::version()); }
