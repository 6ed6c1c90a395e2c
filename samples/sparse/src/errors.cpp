#include "errors.hpp"

#include <kiln/error.hpp>

namespace kiln::sparse {

void throw_invalid_argument(fmt::string_view format, fmt::format_args arguments) {
  throw Error(ErrorCode::invalid_argument, fmt::vformat(format, arguments));
}

std::string describe(Indices indices) {
  std::string text;
  for (const std::uint64_t index : indices) {
    text += fmt::format("{}{}", text.empty() ? "" : ", ", index);
  }
  return "(" + text + ")";
}

std::string describe(Value value) {
  return value.imag() == 0 ? fmt::format("{}", value.real())
                           : fmt::format("{}{:+}i", value.real(), value.imag());
}

}  // namespace kiln::sparse
