#pragma once

#include <array>
#include <compare>
#include <string>
#include <string_view>

namespace kiln::detail {

/// The 128-bit XXH3 hash of some bytes, most significant byte first.
struct Digest {
  std::array<char, 16> value{};

  static Digest of(std::string_view bytes);

  [[nodiscard]] std::string_view bytes() const { return {value.data(), value.size()}; }
  [[nodiscard]] std::string hex() const;

  friend auto operator<=>(const Digest&, const Digest&) = default;
};

}  // namespace kiln::detail
