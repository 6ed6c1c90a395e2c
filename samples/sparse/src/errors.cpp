#include "errors.hpp"

namespace kiln::sparse {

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
