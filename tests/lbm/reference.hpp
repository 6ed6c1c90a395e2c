#pragma once

#include <kiln/lbm/setup.hpp>
#include <vector>

namespace kiln::lbm {

/// The textbook scheme on the host, in double: whole populations, pulled from one array into
/// another. It shares no arithmetic with the kernels, and makes its own lattice.
class Reference {
 public:
  explicit Reference(Setup setup);

  void step();
  [[nodiscard]] std::vector<Moments> field() const;
  [[nodiscard]] Vector obstacle_force() const;

 private:
  using Populations = std::vector<double>;

  /// Where a link from a cell ends.
  struct Link {
    Point cell;
    std::vector<int> sides;  ///< The closed ones that it crosses.
  };

  [[nodiscard]] Link follow(const Point& cell, const Point& c) const;
  [[nodiscard]] std::size_t reverse(std::size_t i) const { return c_.size() - 1 - i; }
  [[nodiscard]] Moments moments(const Populations& f, double force_share) const;
  [[nodiscard]] double equilibrium(std::size_t i, const Moments& m) const;
  [[nodiscard]] Populations pull(const Point& cell) const;
  void apply_outlet(const Point& cell, Populations& f) const;
  [[nodiscard]] Populations regularised(const Populations& f) const;
  [[nodiscard]] Populations collided(const Populations& f) const;

  Setup setup_;
  std::vector<Point> c_;
  std::vector<double> w_;
  std::vector<Populations> cells_;  ///< After the collision.
};

/// A seeded mixture of all that a setup can have, on a small grid at least `layers` long.
Setup random_setup(unsigned seed, Lattice lattice, Precision precision, std::int64_t layers = 1);

/// The largest difference of a density or a velocity component; infinite if one is NaN.
double largest_difference(const std::vector<Moments>& a, const std::vector<Moments>& b);

}  // namespace kiln::lbm
