#pragma once

#include <cstdint>
#include <kiln/support/image.hpp>
#include <string_view>

namespace kiln::lbm {

inline constexpr std::int64_t text_height = 10;

/// Draws black text whose top is at `y`. An `anchor` of 0 puts its left end at `x`, 0.5 its middle
/// and 1 its right end. Only the characters of numbers and of the colour scale's titles show.
void draw_text(support::Image& image, std::int64_t x, std::int64_t y, double anchor,
               std::string_view text);

}  // namespace kiln::lbm
