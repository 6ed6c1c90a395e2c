#pragma once

#include <vector>

#include "slab.hpp"

namespace kiln::lbm {

/// The bits of a cell's flag byte, as in pattern.cl.
enum Flag : std::uint8_t {
  solid_flag = 1,
  near_solid_flag = 2,  ///< Only such a cell reads its neighbours' flags.
  listed_flag = 4,      ///< An operator other than `collide` advances the cell.
  unpaired_flag = 8,    ///< `collide_pairs` does not know all of the cell's links.
};

/// An operator that advances some cells, and its data.
struct ListedCells {
  std::string operator_name;
  std::vector<std::int64_t> cells;  ///< Local indices of owned cells, ascending.
  std::vector<double> data;
};

/// A slab's cells, sorted by what must be done for them.
struct Geometry {
  Geometry(const Setup& setup, const Slab& slab);

  /// The owned cells whose flags, within `mask`, are `value`.
  [[nodiscard]] std::vector<std::int64_t> select(const Stretch& owned, int mask, int value) const;

  std::vector<std::uint8_t> flags;
  std::vector<ListedCells> listed;
};

/// The slab's cells of fluid on moving walls, inlets and outlets, each with its `Boundary` record
/// (see boundary.cl).
ListedCells find_boundary(const Setup& setup, const Slab& slab);

}  // namespace kiln::lbm
