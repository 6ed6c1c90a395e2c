#include "slab.hpp"

#include <fmt/format.h>

#include <kiln/error.hpp>
#include <kiln/lbm/ranks.hpp>

namespace kiln::lbm {

Slab::Slab(const Setup& setup, int rank, int rank_count)
    : domain(setup.size), size(setup.size), axis(dimensions(setup.lattice) - 1) {
  const std::int64_t layers = domain.at(axis);
  if (layers < rank_count) {
    throw Error(
        ErrorCode::invalid_argument,
        fmt::format("a {} grid has {} layers along {}, too few for {} ranks; use at most {}",
                    format_size(setup), layers, "xyz"[axis], rank_count, layers));
  }
  for (std::size_t side = 0; side < setup.sides.size(); ++side) {
    if (setup.sides.at(side).kind != Side::Kind::periodic) closed |= 1U << side;
  }

  const bool ring = rank_count > 1 && setup.sides.at(2 * axis).kind == Side::Kind::periodic;
  const bool below = ring || rank > 0;
  const bool above = ring || rank + 1 < rank_count;
  neighbours = {below ? (rank + rank_count - 1) % rank_count : Ranks::nobody,
                above ? (rank + 1) % rank_count : Ranks::nobody};
  closed &= ~((below ? 1U : 0U) << 2 * axis | (above ? 2U : 0U) << 2 * axis);

  const std::int64_t first_layer = layers * rank / rank_count;
  const std::int64_t own_layers = layers * (rank + 1) / rank_count - first_layer;
  size.at(axis) = own_layers + int{below} + int{above};
  ghosts[0] = {0, below ? layer() : 0};
  owned = {ghosts[0].end(), own_layers * layer()};
  ghosts[1] = {owned.end(), above ? layer() : 0};
  edges = {{{owned.first, ghosts[0].count}, {owned.end() - ghosts[1].count, ghosts[1].count}}};
  offset = first_layer * layer() - owned.first;
}

Point Slab::point(std::int64_t local) const {
  const std::int64_t cells = cell_count(domain);
  return point_at((local + offset + cells) % cells, domain);
}

std::optional<std::int64_t> Slab::find_owned(const Point& cell) const {
  const std::int64_t local = index_of(cell, domain) - offset;
  if (local < owned.first || local >= owned.end()) return std::nullopt;
  return local;
}

std::optional<std::int64_t> Slab::neighbour(std::int64_t local, int direction) const {
  Point cell = point_at(local, size);
  for (int along = 0; along < 3; ++along) {
    std::int64_t& place = cell.at(along);
    place += directions.at(direction).at(along);
    if (place >= 0 && place < size.at(along)) continue;
    if ((closed >> (2 * along + (place < 0 ? 0 : 1)) & 1U) != 0) return std::nullopt;
    place = place < 0 ? size.at(along) - 1 : 0;
  }
  return index_of(cell, size);
}

}  // namespace kiln::lbm
