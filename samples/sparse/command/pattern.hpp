#pragma once

#include <kiln/sparse/coordinates.hpp>
#include <kiln/support/image.hpp>

namespace kiln::sparse::command {

/// Where the entries lie in the first two dimensions, at most `side` pixels wide and high. Empty
/// places are white, and the more entries share a pixel, the darker it is.
support::Image draw_pattern(const Coordinates& coordinates, std::size_t side);

}  // namespace kiln::sparse::command
