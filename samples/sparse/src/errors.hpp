#pragma once

#include <fmt/format.h>

#include <kiln/error.hpp>
#include <kiln/sparse/coordinates.hpp>
#include <string>

namespace kiln::sparse {

/// Throws `ErrorCode::invalid_argument`. The work is out of line, so checks in loops stay cheap.
template <class... Arguments>
[[noreturn, gnu::cold, gnu::noinline]] void refuse(fmt::format_string<const Arguments&...> format,
                                                   const Arguments&... arguments) {
  throw Error(ErrorCode::invalid_argument, fmt::format(format, arguments...));
}

/// `(3, 0, 7)`.
std::string describe(Indices indices);
/// `2.5` or `1-2i`.
std::string describe(Value value);

/// Refuses indices of another rank than `sizes`, or beyond them.
inline void check_indices(Indices indices, Indices sizes) {
  bool inside = indices.size() == sizes.size();
  for (std::size_t at = 0; inside && at < sizes.size(); ++at) inside = indices[at] < sizes[at];
  if (inside) return;
  refuse("the indices {} are out of range for a tensor of sizes {}; indices count from 0",
         describe(indices), describe(sizes));
}

}  // namespace kiln::sparse
