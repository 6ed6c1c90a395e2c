#pragma once

#include <filesystem>
#include <kiln/lbm/setup.hpp>
#include <optional>

// The standard flows, described by a Reynolds number and a resolution.
namespace kiln::lbm {

/// Obstacles from a picture: dark pixels are solid, light and transparent ones fluid.
class Mask {
 public:
  /// Throws `kiln::Error` if the file is no PNG, or is all dark or all light.
  explicit Mask(const std::filesystem::path& png);

  [[nodiscard]] std::int64_t width() const { return width_; }
  [[nodiscard]] std::int64_t height() const { return height_; }
  /// The picture stretched over a grid's x and y, upright, and the same at every z.
  [[nodiscard]] CellTest stretched_over(const Point& size) const;

 private:
  std::int64_t width_;
  std::int64_t height_;
  std::vector<bool> solid_;  ///< From the bottom row up.
};

struct Parameters {
  double reynolds = 100;
  std::int64_t size = 64;  ///< Cells across the length in the Reynolds number.
  /// The speed in the Reynolds number. The default is the case's, or less for a very viscous flow.
  std::optional<double> speed;
  std::optional<std::int64_t> length;  ///< Cells along x.
  std::optional<std::int64_t> depth;   ///< Cells along z, in three dimensions.
  Lattice lattice = Lattice::d2q9;
  Precision precision = Precision::f32;
  /// The default is the more stable one: TRT at a cavity's corners, and BGK elsewhere.
  std::optional<Collision> collision;
  std::optional<Mask> mask;
};

/// A setup with the scales that give its numbers meaning.
struct Case {
  Setup setup;
  double length;      ///< L in Re = U L / viscosity.
  double speed;       ///< U.
  double peak_speed;  ///< The highest speed that the case imposes.
  /// The steps to take by default. Empty for a flow that settles.
  std::optional<std::uint64_t> duration;
  /// The exact velocity at a time, or in the steady state. Empty if none is known.
  std::function<Vector(const Vector& position, double time)> exact;

  [[nodiscard]] double reynolds() const { return speed * length / setup.viscosity; }
};

// These throw `ErrorCode::invalid_argument` for parameters that make no sense.

/// A closed box of height L whose top slides along x at speed U.
Case cavity(const Parameters& parameters);

enum class Drive { force, inlet };
/// Flow between two walls L apart, with speed U on the centre line.
Case channel(const Parameters& parameters, Drive drive);

/// Four vortices of peak speed U that decay in a periodic square of side L.
Case taylor_green(const Parameters& parameters);

/// Schäfer and Turek's cylinder of diameter L in a channel with mean inflow U; Re = 100 is their
/// case 2D-2. A mask takes the cylinder's place.
Case cylinder(const Parameters& parameters);

/// Throws `ErrorCode::invalid_argument`, with advice, if the flow is too fast or too coarse to be
/// stable, or its force too weak for its precision. Passing is no guarantee.
void check_stability(const Case& flow);

}  // namespace kiln::lbm
