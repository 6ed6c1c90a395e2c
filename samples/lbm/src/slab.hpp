#pragma once

#include <kiln/lbm/setup.hpp>
#include <optional>

namespace kiln::lbm {

/// Consecutive cell indices, or consecutive positions in a list.
struct Stretch {
  std::int64_t first = 0;
  std::int64_t count = 0;

  [[nodiscard]] std::int64_t end() const { return first + count; }
};

/// One rank's share of the domain: whole layers across the slowest axis, so that its cells are
/// consecutive, and a ghost layer on each side where another rank continues the domain.
///
/// A local index counts from the first stored cell, ghosts included.
struct Slab {
  /// Throws `ErrorCode::invalid_argument` if there are more ranks than layers.
  Slab(const Setup& setup, int rank, int rank_count);

  /// The cells in one layer.
  [[nodiscard]] std::int64_t layer() const { return cell_count(size) / size.at(axis); }
  /// Where a local cell is in the domain.
  [[nodiscard]] Point point(std::int64_t local) const;
  /// The local index of a cell of the domain, if this rank owns it.
  [[nodiscard]] std::optional<std::int64_t> find_owned(const Point& cell) const;
  /// The local cell one link away, unless the link leaves through a closed side.
  [[nodiscard]] std::optional<std::int64_t> neighbour(std::int64_t local, int direction) const;

  Point domain;                     ///< The size of the whole.
  Point size;                       ///< The size of what is stored here.
  int axis;                         ///< The one that is split.
  std::uint32_t closed = 0;         ///< A bit for each `SideIndex` that is a wall or an outlet.
  std::int64_t offset = 0;          ///< An owned cell's index in the domain less its local one.
  std::array<int, 2> neighbours{};  ///< The ranks below and above, or `Ranks::nobody`.
  Stretch owned;
  std::array<Stretch, 2> ghosts;  ///< Below and above; empty without a neighbour.
  std::array<Stretch, 2> edges;   ///< The owned layers beside those, which may be the same layer.
};

}  // namespace kiln::lbm
