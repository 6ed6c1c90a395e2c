#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <kiln/error.hpp>
#include <kiln/lbm/setup.hpp>
#include <limits>

namespace kiln::lbm {
namespace {

void demand(bool condition, const std::string& complaint) {
  if (!condition) throw Error(ErrorCode::invalid_argument, complaint);
}

void validate_size(const Setup& setup) {
  const auto [x, y, z] = setup.size;
  constexpr std::int64_t longest = std::numeric_limits<std::int32_t>::max();
  demand(std::min({x, y, z}) >= 1 && std::max({x, y, z}) <= longest,
         fmt::format("each side of a grid has 1 to {} cells, not {} x {} x {}", longest, x, y, z));
  demand(dimensions(setup.lattice) == 3 || z == 1,
         fmt::format("a d2q9 grid is 1 cell deep, not {}; use d3q19 or d3q27", z));
}

void validate_sides(const Setup& setup) {
  for (int axis = 0; axis < 3; ++axis) {
    const bool low = setup.sides.at(2 * axis).kind == Side::Kind::periodic;
    const bool high = setup.sides.at(2 * axis + 1).kind == Side::Kind::periodic;
    demand(low == high,
           fmt::format("one {} side is periodic, so the other must be too", "xyz"[axis]));
    demand(low || axis < dimensions(setup.lattice), "a d2q9 grid has no z sides to close");
  }
  for (const Side& side : setup.sides) {
    demand(std::isfinite(side.density) && side.density > 0,
           fmt::format("an outlet's density must be above 0, not {}", side.density));
    demand(side.absorption >= 0 && side.absorption <= 1,
           fmt::format("an outlet's absorption must be from 0 to 1, not {}", side.absorption));
  }
}

}  // namespace

void validate(const Setup& setup) {
  validate_size(setup);
  validate_sides(setup);
  demand(std::isfinite(setup.viscosity) && setup.viscosity > 0,
         fmt::format("the viscosity must be above 0, not {}", setup.viscosity));
  demand(std::isfinite(setup.magic) && setup.magic > 0,
         fmt::format("TRT's magic parameter must be above 0, not {}", setup.magic));
  demand(std::ranges::all_of(setup.force, [](double part) { return std::isfinite(part); }),
         "the body force must be finite");
  demand(dimensions(setup.lattice) == 3 || setup.force[2] == 0,
         "a d2q9 grid takes no force along z; use d3q19 or d3q27");
  for (const Region& region : setup.regions) {
    demand(bool(region.contains),
           fmt::format("the region '{}' does not say which cells it contains", region.name));
  }
}

std::string format_size(const Setup& setup) {
  const auto [x, y, z] = setup.size;
  return dimensions(setup.lattice) == 2 ? fmt::format("{} x {}", x, y)
                                        : fmt::format("{} x {} x {}", x, y, z);
}

}  // namespace kiln::lbm
