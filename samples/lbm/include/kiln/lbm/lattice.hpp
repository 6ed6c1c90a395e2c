#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

// Everything is in lattice units: a cell is 1 wide, a step lasts 1, and the fluid's density is 1.
namespace kiln::lbm {

/// The coordinates of a cell, or the size of a grid. x varies fastest in memory.
using Point = std::array<std::int64_t, 3>;
/// A velocity, a force or a position. The centre of cell (0, 0, 0) is at (0.5, 0.5, 0.5).
using Vector = std::array<double, 3>;

enum class Lattice { d2q9, d3q19, d3q27 };
/// How populations are stored. `f16` is computed in float.
enum class Precision { f16, f32, f64 };
enum class Collision { bgk, trt };

/// The enumerators as the command line and checkpoints spell them.
inline constexpr std::array<std::string_view, 3> lattice_names{"d2q9", "d3q19", "d3q27"};
inline constexpr std::array<std::string_view, 3> precision_names{"half", "float", "double"};
inline constexpr std::array<std::string_view, 2> collision_names{"bgk", "trt"};

constexpr std::string_view name(Lattice value) { return lattice_names.at(std::size_t(value)); }
constexpr std::string_view name(Precision value) { return precision_names.at(std::size_t(value)); }
constexpr std::string_view name(Collision value) { return collision_names.at(std::size_t(value)); }

constexpr int dimensions(Lattice lattice) { return lattice == Lattice::d2q9 ? 2 : 3; }
constexpr int direction_count(Lattice lattice) {
  return std::array{9, 19, 27}.at(std::size_t(lattice));
}
constexpr std::size_t population_bytes(Precision precision) { return 2U << unsigned(precision); }

/// The directions in the kernels' order. A lattice has the first `direction_count` of them.
inline constexpr auto directions = std::to_array<Point>(
    {{0, 0, 0},  {1, 0, 0},   {-1, 0, 0},  {0, 1, 0},   {0, -1, 0}, {1, 1, 0},   {-1, -1, 0},
     {1, -1, 0}, {-1, 1, 0},  {0, 0, 1},   {0, 0, -1},  {1, 0, 1},  {-1, 0, -1}, {1, 0, -1},
     {-1, 0, 1}, {0, 1, 1},   {0, -1, -1}, {0, 1, -1},  {0, -1, 1}, {1, 1, 1},   {-1, -1, -1},
     {1, 1, -1}, {-1, -1, 1}, {1, -1, 1},  {-1, 1, -1}, {-1, 1, 1}, {1, -1, -1}});

constexpr double weight(Lattice lattice, int direction) {
  constexpr std::array<std::array<int, 4>, 3> by_length{
      {{96, 24, 6, 0}, {72, 12, 6, 0}, {64, 16, 4, 1}}};
  const auto [x, y, z] = directions.at(direction);
  return by_length.at(std::size_t(lattice)).at(x * x + y * y + z * z) / 216.0;
}

/// 1 / sqrt(3).
inline constexpr double speed_of_sound = 0.5773502691896258;

constexpr std::int64_t cell_count(const Point& size) { return size[0] * size[1] * size[2]; }
constexpr std::int64_t index_of(const Point& cell, const Point& size) {
  return cell[0] + size[0] * (cell[1] + size[1] * cell[2]);
}
constexpr Point point_at(std::int64_t index, const Point& size) {
  return {index % size[0], index / size[0] % size[1], index / size[0] / size[1]};
}
constexpr Vector centre(const Point& cell) {
  return {double(cell[0]) + 0.5, double(cell[1]) + 0.5, double(cell[2]) + 0.5};
}

}  // namespace kiln::lbm
