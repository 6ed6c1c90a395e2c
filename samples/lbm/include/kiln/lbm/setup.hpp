#pragma once

#include <functional>
#include <kiln/lbm/lattice.hpp>
#include <string>
#include <vector>

namespace kiln::lbm {

/// The state of the fluid in a cell. The pressure is `(density - 1) / 3`.
struct Moments {
  double density = 1;
  Vector velocity{};
};

using VelocityField = std::function<Vector(const Vector& position)>;
using CellTest = std::function<bool(const Point& cell)>;

/// One side of the box. A wall or an inlet lies half a cell outside the last cells, and an outlet
/// at their centres.
struct Side {
  enum class Kind { periodic, wall, outlet };

  static Side periodic() { return {}; }
  static Side wall() { return {Kind::wall}; }
  static Side moving_wall(const Vector& velocity) {
    return {Kind::wall, [velocity](const Vector&) { return velocity; }};
  }
  /// A wall that fluid passes through at the given velocity.
  static Side inlet(VelocityField velocity) { return {Kind::wall, std::move(velocity)}; }
  static Side outlet(double density = 1) { return {Kind::outlet, {}, density}; }
  /// A fixed pressure reflects sound, which then rings in a long channel. This outlet absorbs it,
  /// by letting the pressure rise with the outflow's excess over the `expected` one.
  static Side absorbing_outlet(VelocityField expected, double absorption = 0.25) {
    return {Kind::outlet, std::move(expected), 1, absorption};
  }

  Kind kind = Kind::periodic;
  VelocityField velocity;
  double density = 1;
  double absorption = 0;  ///< From 0, which reflects all sound, to 1, which reflects none.
};

/// Indices into `Setup::sides`.
enum SideIndex { x_low, x_high, y_low, y_high, z_low, z_high };

/// Cells that an operator of the application's own advances, in place of `collide`.
struct Region {
  std::string name;    ///< The operator's.
  std::string source;  ///< OpenCL C that defines it; see kernels/operators.
  /// Solid cells, those on a moving wall, inlet or outlet, and earlier regions' are left out.
  CellTest contains;
  std::vector<double> data;  ///< Reaches the operator as `global real*`.
};

/// A flow problem. Its functions must give the same answers on every call and on every rank, and
/// several threads may call them at once.
struct Setup {
  Lattice lattice = Lattice::d2q9;
  Precision precision = Precision::f32;
  Collision collision = Collision::bgk;
  Point size{1, 1, 1};  ///< z is 1 for D2Q9.
  double viscosity = 0.1;
  /// TRT's product of the two relaxation times, each less a half.
  double magic = 3.0 / 16;
  Vector force{};  ///< On each cell of fluid.
  std::array<Side, 6> sides;
  CellTest solid;                                            ///< Optional.
  std::function<Moments(const Vector& position)> initially;  ///< Optional; the default is rest.
  std::vector<Region> regions;

  [[nodiscard]] bool is_solid(const Point& cell) const { return solid && solid(cell); }
  [[nodiscard]] double even_relaxation_time() const { return 0.5 + 3 * viscosity; }
  [[nodiscard]] double odd_relaxation_time() const {
    return collision == Collision::bgk ? even_relaxation_time() : 0.5 + magic / (3 * viscosity);
  }
};

/// Throws `ErrorCode::invalid_argument` if `setup` makes no sense. It says nothing of stability.
void validate(const Setup& setup);

/// `256 x 256`, or `64 x 64 x 64` in three dimensions.
std::string format_size(const Setup& setup);

}  // namespace kiln::lbm
