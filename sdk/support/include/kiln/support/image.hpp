#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

namespace kiln::support {

struct Colour {
  std::uint8_t red = 0;
  std::uint8_t green = 0;
  std::uint8_t blue = 0;

  friend bool operator==(const Colour&, const Colour&) = default;
};

struct Image {
  Image(std::size_t columns, std::size_t rows)
      : width(columns), height(rows), pixels(columns * rows) {}

  /// Row 0 is the top.
  Colour& at(std::size_t x, std::size_t y) { return pixels[y * width + x]; }
  [[nodiscard]] const Colour& at(std::size_t x, std::size_t y) const {
    return pixels[y * width + x];
  }

  std::size_t width;
  std::size_t height;
  std::vector<Colour> pixels;
};

/// Reads any PNG of up to 2^28 pixels, as if laid on white. Throws `kiln::Error`.
Image read_png(const std::filesystem::path& file);
/// Writes atomically. Throws `kiln::Error`.
void write_png(const std::filesystem::path& file, const Image& image);

/// From dark blue at 0 through green to yellow at 1, for magnitudes. Both scales clamp their
/// argument, and show NaN as magenta.
Colour sequential_colour(double value);
/// From blue at -1 through white to red at 1, for signed values.
Colour diverging_colour(double value);

}  // namespace kiln::support
