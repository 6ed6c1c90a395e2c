#pragma once

#include <kiln/export.h>

#include <stdexcept>
#include <string>

namespace kiln {

/// The kind of a failure. The C API and the plugin ABI use the same numbers.
enum class ErrorCode {
  invalid_argument = 1,  ///< The call was wrong; nothing was changed.
  not_found = 2,         ///< No such file, kernel, device or program.
  unavailable = 3,       ///< A backend, driver or compiler is missing or cannot start.
  unsupported = 4,       ///< The device or backend lacks the feature.
  build_failed = 5,      ///< The source does not compile; the message holds the log.
  out_of_memory = 6,
  device_lost = 7,       ///< The device is unusable until the process restarts.
  execution_failed = 8,  ///< A kernel's results are not to be trusted; the device still works.
  io = 9,
  bad_format = 10,  ///< Stored data is damaged, foreign or too new.
  internal = 11,    ///< A driver, a plugin or Kiln itself broke its contract.
};

/// What every Kiln function throws. `what()` gives the cause and, where there is one, the remedy.
class KILN_API Error : public std::runtime_error {
 public:
  Error(ErrorCode code, const std::string& message) : std::runtime_error(message), code_(code) {}

  [[nodiscard]] ErrorCode code() const noexcept { return code_; }

 private:
  ErrorCode code_;
};

}  // namespace kiln
