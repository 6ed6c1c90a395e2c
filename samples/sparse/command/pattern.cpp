#include "pattern.hpp"

#include <algorithm>
#include <cmath>

namespace kiln::sparse::command {
namespace {

/// Divides one dimension among the cells of the picture.
struct Axis {
  /// `scale` is cells for each index, at most 1.
  Axis(std::uint64_t size, double scale)
      : cells(std::max<std::size_t>(std::llround(size * scale), 1)),
        size(std::max<std::uint64_t>(size, 1)) {}

  [[nodiscard]] std::size_t cell_of(std::uint64_t index) const {
    return static_cast<std::size_t>(static_cast<__uint128_t>(index) * cells / size);
  }

  std::size_t cells;
  std::uint64_t size;
};

support::Colour shade(std::uint64_t count, std::uint64_t most) {
  if (count == 0) return {255, 255, 255};
  // The upper part of the scale is too pale to see on white.
  return support::sequential_colour(0.7 * (1 - std::log1p(count) / std::log1p(most)));
}

}  // namespace

support::Image draw_pattern(const Coordinates& coordinates, std::size_t side) {
  const bool has_columns = coordinates.rank() > 1;
  const std::uint64_t height = coordinates.sizes()[0];
  const std::uint64_t width = has_columns ? coordinates.sizes()[1] : 1;
  const std::uint64_t longest = std::max({height, width, std::uint64_t{1}});
  const double scale = std::min(1.0, double(side) / longest);
  const Axis rows(height, scale);
  const Axis columns(width, scale);

  std::vector<std::uint64_t> counts(rows.cells * columns.cells);
  for (std::size_t entry = 0; entry < coordinates.entries(); ++entry) {
    const std::size_t column = has_columns ? columns.cell_of(coordinates.indices(1)[entry]) : 0;
    ++counts[rows.cell_of(coordinates.indices(0)[entry]) * columns.cells + column];
  }

  const std::uint64_t most = std::ranges::max(counts);
  const std::size_t zoom = std::max<std::size_t>(side / longest, 1);
  support::Image image(columns.cells * zoom, rows.cells * zoom);
  for (std::size_t y = 0; y < image.height; ++y) {
    for (std::size_t x = 0; x < image.width; ++x) {
      image.at(x, y) = shade(counts[y / zoom * columns.cells + x / zoom], most);
    }
  }
  return image;
}

}  // namespace kiln::sparse::command
