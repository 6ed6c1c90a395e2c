#include "lettering.hpp"

#include <algorithm>
#include <array>

namespace kiln::lbm {
namespace {

/// Five rows from the top, each an octal digit whose bits are three dots.
struct Glyph {
  char character;
  int rows;
};

constexpr auto glyphs = std::to_array<Glyph>({
    {'0', 075557}, {'1', 026227}, {'2', 071747}, {'3', 071717}, {'4', 055711}, {'5', 074717},
    {'6', 074757}, {'7', 071111}, {'8', 075757}, {'9', 075717}, {'.', 000002}, {'-', 000700},
    {'+', 002720}, {'e', 074647}, {'/', 011244}, {'C', 034443}, {'D', 065556}, {'E', 074647},
    {'I', 072227}, {'L', 044447}, {'O', 025552}, {'P', 065644}, {'R', 065655}, {'S', 034216},
    {'T', 072222}, {'U', 055557}, {'V', 055552}, {'Y', 055222},
});

constexpr std::int64_t dot_size = text_height / 5;
constexpr std::int64_t advance = 4 * dot_size;

void draw_glyph(support::Image& image, std::int64_t left, std::int64_t top, const Glyph& glyph) {
  for (std::int64_t y = 0; y < text_height; ++y) {
    for (std::int64_t x = 0; x < 3 * dot_size; ++x) {
      const bool inked = (glyph.rows >> (14 - y / dot_size * 3 - x / dot_size) & 1) != 0;
      const bool inside =
          std::size_t(left + x) < image.width && std::size_t(top + y) < image.height;
      if (inked && inside) image.at(left + x, top + y) = {};
    }
  }
}

}  // namespace

void draw_text(support::Image& image, std::int64_t x, std::int64_t y, double anchor,
               std::string_view text) {
  x -= std::int64_t(anchor * double(std::ssize(text) * advance - dot_size));
  for (const char character : text) {
    const auto* glyph = std::ranges::find(glyphs, character, &Glyph::character);
    if (glyph != glyphs.end()) draw_glyph(image, x, y, *glyph);
    x += advance;
  }
}

}  // namespace kiln::lbm
