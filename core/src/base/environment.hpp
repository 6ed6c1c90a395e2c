#pragma once

#include <cstdlib>
#include <string_view>

namespace kiln::detail {

/// Empty if the variable is not set, and in a set-user-ID program: some variables name code to run.
inline std::string_view environment_text(const char* name) {
  const char* value = ::secure_getenv(name);
  return value != nullptr ? value : "";
}

}  // namespace kiln::detail
