#pragma once

#include <filesystem>
#include <kiln/lbm/setup.hpp>
#include <optional>

// The standard flows, described by a Reynolds number and a resolution.
namespace kiln::lbm {

/// Obstacles from a picture or an array.
class Mask {
 public:
  /// In a PNG, dark pixels are solid, and light and transparent ones fluid. In a `.npy` file, zeros
  /// are fluid and the one other value is solid; `axes` names its axes in order, and is `zyx` or
  /// `yx` by default. Throws `kiln::Error` for any other file, and for one all solid or all fluid.
  explicit Mask(const std::filesystem::path& file, std::string_view axes = {});

  [[nodiscard]] std::int64_t width() const { return size_[0]; }
  [[nodiscard]] std::int64_t height() const { return size_[1]; }
  [[nodiscard]] std::int64_t depth() const { return size_[2]; }
  /// The order in which an array's axes were read. Empty for a picture.
  [[nodiscard]] const std::string& axes() const { return axes_; }
  /// The mask stretched over a grid. A picture is upright, and an array's index 0 is the grid's.
  /// Throws `ErrorCode::invalid_argument` if the mask has depth and the grid none.
  [[nodiscard]] CellTest stretched_over(const Point& size) const;

 private:
  void read_picture(const std::filesystem::path& png);
  void read_array(const std::filesystem::path& npy, std::string_view axes);

  Point size_{1, 1, 1};
  std::string axes_;
  std::vector<bool> solid_;  ///< In the order of a grid's cells.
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
  /// An array gives the box its proportions, apart from the Taylor-Green square.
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
