#include <fmt/format.h>

#include <algorithm>
#include <kiln/error.hpp>
#include <kiln/lbm/cases.hpp>
#include <kiln/support/image.hpp>

namespace kiln::lbm {

Mask::Mask(const std::filesystem::path& png) {
  const support::Image image = support::read_png(png);
  width_ = std::int64_t(image.width);
  height_ = std::int64_t(image.height);
  for (std::size_t row = image.height; row-- > 0;) {
    for (std::size_t column = 0; column < image.width; ++column) {
      const auto [red, green, blue] = image.at(column, row);
      solid_.push_back(0.299 * red + 0.587 * green + 0.114 * blue < 127.5);
    }
  }
  const auto dark = std::count(solid_.begin(), solid_.end(), true);
  if (dark == 0 || dark == std::ssize(solid_)) {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("the mask '{}' is {} all over; draw dark obstacles on a light or "
                            "transparent background",
                            png.string(), dark == 0 ? "light" : "dark"));
  }
}

CellTest Mask::stretched_over(const Point& size) const {
  return [mask = *this, size](const Point& cell) {
    const std::int64_t column = (2 * cell[0] + 1) * mask.width_ / (2 * size[0]);
    const std::int64_t row = (2 * cell[1] + 1) * mask.height_ / (2 * size[1]);
    return bool(mask.solid_[row * mask.width_ + column]);
  };
}

}  // namespace kiln::lbm
