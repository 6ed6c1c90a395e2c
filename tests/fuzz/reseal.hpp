#pragma once

#include <algorithm>

#include "store/envelope.hpp"

namespace kiln::fuzz {

/// The file `input` with its envelope put right, since no fuzzer gets past a checksum.
inline std::string reseal(std::string_view magic, std::string_view input) {
  const detail::FileFormat format{"file", magic, 1};
  return seal(format, input.substr(std::min(input.size(), seal(format, "").size())));
}

}  // namespace kiln::fuzz
