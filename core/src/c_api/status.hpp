#pragma once

#include <kiln/kiln.h>

// Failures on their way between exceptions and statuses.
namespace kiln::c_api {

/// Keeps the message of the exception being handled, and returns its status.
kiln_status current_failure() noexcept;

[[noreturn]] void refuse_null(const char* name);

/// Runs `body`, and lets no exception into C.
template <class Body>
kiln_status guarded(const Body& body) noexcept {
  try {
    body();
    return KILN_OK;
  } catch (...) {
    return current_failure();
  }
}

/// Stores what `body` returns in `*result`, or zero if it throws.
template <class T, class Body>
kiln_status giving(T* result, const Body& body) noexcept {
  return guarded([&] {
    if (result == nullptr) refuse_null("the pointer for the result");
    *result = T{};
    *result = body();
  });
}

void begin_callback();
/// Throws unless `status` is `KILN_OK`.
void end_callback(const char* name, kiln_status status);

/// Calls the application, and throws its failure.
template <class Callback, class... Arguments>
void call_back(const char* name, Callback callback, const Arguments&... arguments) {
  begin_callback();
  end_callback(name, callback(arguments...));
}

}  // namespace kiln::c_api
