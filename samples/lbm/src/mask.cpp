#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <kiln/error.hpp>
#include <kiln/lbm/cases.hpp>
#include <kiln/support/file_formats.hpp>
#include <kiln/support/image.hpp>
#include <kiln/support/npy.hpp>
#include <kiln/support/scalars.hpp>
#include <utility>

namespace kiln::lbm {
namespace {

[[noreturn]] void refuse_mask(const std::filesystem::path& file, const std::string& reason) {
  throw Error(ErrorCode::invalid_argument, fmt::format("the mask '{}' {}", file.string(), reason));
}

/// The order of the array's axes, once its shape is known to suit a mask.
std::string_view checked_axes(const std::filesystem::path& file, const support::NpyArray& array,
                              std::string_view axes) {
  const std::size_t rank = array.shape.size();
  const std::string shape = fmt::format("has the shape ({})", fmt::join(array.shape, ", "));
  if (rank < 2 || rank > 3 || array.size() == 0) {
    refuse_mask(file, shape + "; save an array of two or three axes that is not empty");
  }
  const std::string_view usual = rank == 2 ? "yx" : "zyx";
  if (!axes.empty() && !std::ranges::is_permutation(axes, usual)) {
    refuse_mask(file, fmt::format("{}, so its axes are the letters '{}' in some order, not '{}'",
                                  shape, usual, axes));
  }
  return axes.empty() ? usual : axes;
}

}  // namespace

Mask::Mask(const std::filesystem::path& file, std::string_view axes) {
  const bool array =
      !axes.empty() || support::has_extension(file, ".npy") || support::has_extension(file, ".npz");
  array ? read_array(file, axes) : read_picture(file);
  if (std::ranges::find(solid_, !solid_.front()) != solid_.end()) return;
  refuse_mask(file, array ? fmt::format("is {} all over; mark fluid with 0 and obstacles with 1",
                                        solid_.front() ? "solid" : "fluid")
                          : fmt::format("is {} all over; draw dark obstacles on a light or "
                                        "transparent background",
                                        solid_.front() ? "dark" : "light"));
}

void Mask::read_picture(const std::filesystem::path& png) {
  const auto start = [&](std::size_t columns, std::size_t rows) {
    size_ = {std::int64_t(columns), std::int64_t(rows), 1};
    solid_.resize(columns * rows);
  };
  support::scan_png(png, start, [&](const support::PixelRun& run) {
    std::size_t at = (height() - 1 - run.y) * width() + run.x;
    for (const auto [red, green, blue] : run.pixels) {
      if (0.299 * red + 0.587 * green + 0.114 * blue < 127.5) solid_[at] = true;
      at += run.step;
    }
  });
}

void Mask::read_array(const std::filesystem::path& npy, std::string_view axes) {
  const support::NpyArray array = support::read_npy(npy);
  if (array.is_complex()) refuse_mask(npy, "holds complex numbers; save booleans");
  axes_ = checked_axes(npy, array, axes);
  Point strides{};
  for (std::int64_t at = std::ssize(axes_), stride = array.type.size; at-- > 0;) {
    const int axis = axes_[at] - 'x';
    size_.at(axis) = std::int64_t(array.shape[at]);
    strides.at(axis) = std::exchange(stride, stride * size_.at(axis));
  }

  // Fractions, distances and labels would each need a rule of their own.
  support::Number marker = 0;
  const auto is_solid = [&](std::int64_t offset) {
    const support::Number value = support::load_scalar(array.type.scalar, &array.bytes[offset]);
    if (std::isnan(value)) refuse_mask(npy, "holds NaN; save booleans, true where it is solid");
    if (marker == 0) marker = value;
    if (value == 0 || value == marker || array.is_boolean) return value != 0;
    refuse_mask(npy, fmt::format("holds both {} and {}, so what is solid is not clear; save "
                                 "booleans, such as a != 0, a > 0.5 or a < 0",
                                 support::format_scalar(array.type.scalar, marker),
                                 support::format_scalar(array.type.scalar, value)));
  };
  solid_.reserve(array.size());
  for (std::int64_t row = 0; row < height() * depth(); ++row) {
    const std::int64_t first = row % height() * strides[1] + row / height() * strides[2];
    for (std::int64_t x = 0; x < width(); ++x) solid_.push_back(is_solid(first + x * strides[0]));
  }
}

CellTest Mask::stretched_over(const Point& size) const {
  if (depth() > 1 && size[2] == 1) {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("the mask is {} cells deep and the grid only 1; use d3q19 or d3q27 and "
                            "more depth, or save one slice",
                            depth()));
  }
  return [mask = *this, size](Point cell) {
    for (int axis = 0; axis < 3; ++axis) {
      cell[axis] = (2 * cell[axis] + 1) * mask.size_[axis] / (2 * size[axis]);
    }
    return bool(mask.solid_[index_of(cell, mask.size_)]);
  };
}

}  // namespace kiln::lbm
