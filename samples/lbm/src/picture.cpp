#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <kiln/lbm/output.hpp>

#include "lettering.hpp"

namespace kiln::lbm {
namespace {

using support::Colour;
using support::Image;

/// Every `gap`th cell of the middle x-y plane, so that a picture has at most 2048 pixels a side.
struct Plane {
  explicit Plane(const Solver& solver) {
    const Point& size = solver.setup().size;
    gap = (std::max(size[0], size[1]) + 2047) / 2048;
    columns = (size[0] + gap - 1) / gap;
    rows = (size[1] + gap - 1) / gap;
    for (std::int64_t at = 0; at < columns * rows; ++at) {
      cells.push_back({at % columns * gap, at / columns * gap, size[2] / 2});
    }
    moments = solver.probe(cells);
  }

  [[nodiscard]] const Vector& velocity(std::int64_t x, std::int64_t y) const {
    return moments[y * columns + x].velocity;
  }

  [[nodiscard]] double speed(std::int64_t x, std::int64_t y) const {
    const Vector& u = velocity(x, y);
    return std::hypot(u[0], u[1], u[2]);
  }

  /// By central differences, which become one-sided at the edges.
  [[nodiscard]] double vorticity(std::int64_t x, std::int64_t y) const {
    const std::int64_t west = x - int{x > 0};
    const std::int64_t east = x + int{x + 1 < columns};
    const std::int64_t south = y - int{y > 0};
    const std::int64_t north = y + int{y + 1 < rows};
    const auto slope = [&](double change, std::int64_t samples) {
      return samples == 0 ? 0 : change / double(samples * gap);
    };
    return slope(velocity(east, y)[1] - velocity(west, y)[1], east - west) -
           slope(velocity(x, north)[0] - velocity(x, south)[0], north - south);
  }

  std::int64_t gap;
  std::int64_t columns;
  std::int64_t rows;
  std::vector<Point> cells;
  std::vector<Moments> moments;
};

/// The quantity in units of the case's U and L.
std::vector<double> evaluate(const Plane& plane, const Case& flow, Quantity quantity) {
  std::vector<double> values;
  for (std::int64_t y = 0; y < plane.rows; ++y) {
    for (std::int64_t x = 0; x < plane.columns; ++x) {
      const bool speed = quantity == Quantity::speed;
      values.push_back((speed ? plane.speed(x, y) : plane.vorticity(x, y) * flow.length) /
                       flow.speed);
    }
  }
  return values;
}

struct ColourScale {
  ColourScale(std::vector<double> values, Quantity quantity)
      : is_signed(quantity == Quantity::vorticity),
        title(is_signed ? "VORTICITY L / U" : "SPEED / U") {
    // Vorticity peaks in a few cells at walls and corners, which would leave the rest pale.
    const double share = is_signed ? 0.97 : 1;
    for (double& value : values) value = std::isfinite(value) ? std::abs(value) : 0;
    const auto largest = values.begin() + std::int64_t(share * double(values.size() - 1));
    std::ranges::nth_element(values, largest);
    if (*largest == 0) return;
    const double second_digit = std::pow(10, std::floor(std::log10(*largest)) - 1);
    high = std::ceil(*largest / second_digit) * second_digit;
  }

  [[nodiscard]] double value_at(double share) const {
    return std::lerp(is_signed ? -high : 0, high, share);
  }
  [[nodiscard]] Colour colour(double value) const {
    return (is_signed ? support::diverging_colour : support::sequential_colour)(value / high);
  }

  bool is_signed;
  std::string_view title;
  double high = 1;
};

constexpr std::int64_t legend_width = 320;
constexpr std::int64_t legend_height = 56;

void draw_legend(Image& image, const ColourScale& scale) {
  constexpr std::int64_t bar_width = legend_width - 80;
  constexpr std::int64_t bar_height = 12;
  const auto left = (std::int64_t(image.width) - bar_width) / 2;
  const auto top = std::int64_t(image.height) - legend_height + 22;
  draw_text(image, left + bar_width / 2, top - text_height - 5, 0.5, scale.title);
  for (std::int64_t x = 0; x <= bar_width; ++x) {
    const double value = scale.value_at(double(x) / bar_width);
    for (std::int64_t y = 0; y < bar_height; ++y) image.at(left + x, top + y) = scale.colour(value);
    if (x % (bar_width / 2) != 0) continue;
    for (std::int64_t y = 0; y < 3; ++y) image.at(left + x, top + bar_height + y) = {};
    draw_text(image, left + x, top + bar_height + 6, 0.5, fmt::format("{:.3g}", value));
  }
}

}  // namespace

void write_picture(const Solver& solver, const Case& flow, Quantity quantity,
                   const std::filesystem::path& png) {
  const Plane plane(solver);
  if (!solver.ranks().is_root()) return;
  const std::vector<double> values = evaluate(plane, flow, quantity);
  const ColourScale scale(values, quantity);

  constexpr Colour white{255, 255, 255};
  constexpr Colour grey{64, 64, 64};
  const std::int64_t zoom =
      std::max<std::int64_t>(1, 1024 / std::max(plane.columns, 2 * plane.rows));
  const std::int64_t width = plane.columns * zoom;
  const std::int64_t height = plane.rows * zoom;
  Image image(std::max(width, legend_width), height + legend_height);
  std::ranges::fill(image.pixels, white);
  const auto left = (std::int64_t(image.width) - width) / 2;
  for (std::int64_t y = 0; y < height; ++y) {
    for (std::int64_t x = 0; x < width; ++x) {
      const std::size_t at = y / zoom * plane.columns + x / zoom;
      image.at(left + x, height - 1 - y) =
          solver.setup().is_solid(plane.cells[at]) ? grey : scale.colour(values[at]);
    }
  }
  draw_legend(image, scale);
  support::write_png(png, image);
}

}  // namespace kiln::lbm
