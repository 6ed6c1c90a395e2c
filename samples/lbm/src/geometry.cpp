#include "geometry.hpp"

#include <algorithm>

namespace kiln::lbm {
namespace {

/// A side of the box, with its place.
struct Face {
  const Side* side;
  int axis;
  int outwards;        ///< -1 or 1.
  std::int64_t layer;  ///< The coordinate of the cells beside it.

  [[nodiscard]] bool touches(const Point& cell) const { return cell.at(axis) == layer; }
};

/// The sides that plain bounce-back does not serve.
std::vector<Face> active_faces(const Setup& setup) {
  std::vector<Face> faces;
  for (int index = 0; index < 6; ++index) {
    const Side& side = setup.sides.at(index);
    if (side.kind == Side::Kind::outlet || (side.kind == Side::Kind::wall && side.velocity)) {
      const int axis = index / 2;
      const bool high = index % 2 == 1;
      faces.push_back({&side, axis, high ? 1 : -1, high ? setup.size.at(axis) - 1 : 0});
    }
  }
  return faces;
}

std::vector<std::int64_t> fluid_beside(const std::vector<Face>& faces, const Setup& setup,
                                       const Slab& slab) {
  std::vector<std::int64_t> cells;
  for (const Face& face : faces) {
    Point extent = setup.size;
    extent.at(face.axis) = 1;
    for (std::int64_t index = 0; index < cell_count(extent); ++index) {
      Point cell = point_at(index, extent);
      cell.at(face.axis) = face.layer;
      const auto local = slab.find_owned(cell);
      if (local && !setup.is_solid(cell)) cells.push_back(*local);
    }
  }
  std::ranges::sort(cells);
  cells.erase(std::unique(cells.begin(), cells.end()), cells.end());
  return cells;
}

/// Whether there is fluid at coordinates that may lie one cell outside the box.
bool holds_fluid(const Setup& setup, Point cell) {
  for (int axis = 0; axis < 3; ++axis) {
    const std::int64_t wrapped = (cell.at(axis) + setup.size.at(axis)) % setup.size.at(axis);
    const bool closed = setup.sides.at(2 * axis).kind != Side::Kind::periodic;
    if (closed && wrapped != cell.at(axis)) return false;
    cell.at(axis) = wrapped;
  }
  return !setup.is_solid(cell);
}

/// Ladd's term for the population that arrives along `direction`, with the velocity taken where
/// the link meets the wall.
///
/// Two diagonal links meet the wall at each point, and sliding adds to one what it takes from the
/// other. A link whose partner is missing, at a corner or an obstacle, does not slide. That
/// conserves mass, and keeps a cavity's lid from leaking fluid through its corners.
double push(const std::vector<Face>& faces, const Setup& setup, const Point& cell, int direction) {
  const Point& c = directions.at(direction);
  Vector midpoint = centre(cell);
  for (int axis = 0; axis < 3; ++axis) midpoint.at(axis) -= 0.5 * double(c.at(axis));
  double sum = 0;
  for (const Face& face : faces) {
    const bool crosses = face.touches(cell) && c.at(face.axis) == -face.outwards;
    if (!crosses || face.side->kind != Side::Kind::wall) continue;
    Point partner{cell[0] - c[0], cell[1] - c[1], cell[2] - c[2]};
    partner.at(face.axis) = face.layer;
    const bool slides = holds_fluid(setup, partner);
    const Vector velocity = face.side->velocity(midpoint);
    for (int axis = 0; axis < 3; ++axis) {
      if (slides || axis == face.axis) sum += double(c.at(axis)) * velocity.at(axis);
    }
  }
  return 6 * weight(setup.lattice, direction) * sum;
}

/// The normal, excess and impedance of a `Boundary` record. Where two outlets meet, the first wins.
std::array<double, 5> outlet_terms(const std::vector<Face>& faces, const Point& cell) {
  for (const Face& face : faces) {
    const Side& side = *face.side;
    if (side.kind != Side::Kind::outlet || !face.touches(cell)) continue;
    // In a sound wave that leaves, the density exceeds 1 by the outflow over the speed of sound.
    const double impedance = side.absorption / speed_of_sound;
    const double expected =
        side.velocity ? face.outwards * side.velocity(centre(cell)).at(face.axis) : 0;
    std::array<double, 5> terms{0, 0, 0, side.density - 1 - impedance * expected, impedance};
    terms.at(face.axis) = face.outwards;
    return terms;
  }
  return {};
}

void mark_solids(std::vector<std::uint8_t>& flags, const Setup& setup, const Slab& slab) {
  for (std::int64_t local = 0; local < std::ssize(flags); ++local) {
    if (!setup.solid(slab.point(local))) continue;
    flags[local] |= solid_flag;
    for (int direction = 1; direction < direction_count(setup.lattice); ++direction) {
      if (const auto other = slab.neighbour(local, direction)) {
        flags[*other] |= near_solid_flag | unpaired_flag;
      }
    }
  }
}

/// `collide_pairs` takes the slab as periodic, over an even number of layers, and all at once. So
/// it leaves out the sides where that is not so, and the edges that other ranks wait for.
void mark_unpaired_sides(std::vector<std::uint8_t>& flags, const Slab& slab) {
  const bool wraps = slab.size.at(slab.axis) % 2 == 0 && slab.closed >> 2 * slab.axis == 0;
  const std::int64_t least = wraps ? 0 : slab.layer();
  const auto mark = [](std::uint8_t& flag) { flag |= unpaired_flag; };
  std::for_each_n(flags.begin(), std::max(least, slab.edges[0].end()), mark);
  std::for_each_n(flags.rbegin(), std::max(least, std::ssize(flags) - slab.edges[1].first), mark);

  const auto is_closed = [&](int axis) { return (slab.closed >> 2 * axis & 3) != 0; };
  const auto [width, height, depth] = slab.size;
  for (std::int64_t row = 0; row < height * depth; ++row) {
    const std::span cells = std::span(flags).subspan(row * width, width);
    if (is_closed(0)) mark(cells.front());
    if (is_closed(0)) mark(cells.back());
    if (is_closed(1) && (row + 1) % height <= 1) std::ranges::for_each(cells, mark);
  }
}

}  // namespace

ListedCells find_boundary(const Setup& setup, const Slab& slab) {
  const std::vector<Face> faces = active_faces(setup);
  ListedCells boundary{"boundary", fluid_beside(faces, setup, slab)};
  for (const std::int64_t local : boundary.cells) {
    const Point cell = slab.point(local);
    for (int direction = 0; direction < direction_count(setup.lattice); ++direction) {
      boundary.data.push_back(push(faces, setup, cell, direction));
    }
    for (const double term : outlet_terms(faces, cell)) boundary.data.push_back(term);
  }
  return boundary;
}

Geometry::Geometry(const Setup& setup, const Slab& slab) : flags(cell_count(slab.size)) {
  const auto add = [&](ListedCells list) {
    for (const std::int64_t local : list.cells) flags[local] |= listed_flag;
    listed.push_back(std::move(list));
  };
  if (setup.solid) mark_solids(flags, setup, slab);
  mark_unpaired_sides(flags, slab);
  add(find_boundary(setup, slab));
  for (const Region& region : setup.regions) {
    std::vector<std::int64_t> cells = select(slab.owned, solid_flag | listed_flag, 0);
    std::erase_if(cells, [&](std::int64_t local) { return !region.contains(slab.point(local)); });
    add({region.name, std::move(cells), region.data});
  }
}

std::vector<std::int64_t> Geometry::select(const Stretch& owned, int mask, int value) const {
  std::vector<std::int64_t> cells;
  for (std::int64_t local = owned.first; local < owned.end(); ++local) {
    if ((flags[local] & mask) == value) cells.push_back(local);
  }
  return cells;
}

}  // namespace kiln::lbm
