#pragma once

#include <cstdlib>
#include <string_view>

namespace kiln::detail {

/// Empty if the variable is not set.
inline std::string_view environment_text(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

}  // namespace kiln::detail
