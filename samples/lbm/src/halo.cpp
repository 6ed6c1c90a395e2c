#include "halo.hpp"

#include <bit>

namespace kiln::lbm {
namespace {

std::uint32_t directions_towards(Lattice lattice, int axis, int sign) {
  std::uint32_t bits = 0;
  for (int direction = 0; direction < direction_count(lattice); ++direction) {
    if (directions.at(direction).at(axis) == sign) bits |= 1U << direction;
  }
  return bits;
}

}  // namespace

Halo::Halo(const Grid& grid, const Setup& setup, const Slab& slab, Ranks& ranks)
    : grid_(grid),
      ranks_(ranks),
      compute_(grid.device().queue()),
      transfers_(grid.device().create_queue()) {
  const Device device = compute_.device();
  for (const int side : {0, 1}) {
    const std::uint32_t leaving = directions_towards(setup.lattice, slab.axis, 2 * side - 1);
    const std::size_t bytes =
        slab.layer() * std::popcount(leaving) * population_bytes(setup.precision);
    lanes_.push_back({
        .to = slab.neighbours.at(side),
        .from = slab.neighbours.at(1 - side),
        .pack = {"pack", slab.edges.at(side), device.allocate<std::byte>(bytes), {}, leaving},
        .unpack =
            {"unpack", slab.ghosts.at(1 - side), device.allocate<std::byte>(bytes), {}, leaving},
        .outgoing = device.allocate_host<std::byte>(bytes),
        .incoming = device.allocate_host<std::byte>(bytes),
    });
  }
}

void Halo::start(Phase phase) {
  for (const Lane& lane : lanes_) grid_.launch(compute_, phase, lane.pack);
  transfers_.wait(compute_.mark());
  for (const Lane& lane : lanes_) {
    if (lane.to != Ranks::nobody) transfers_.read_bytes_async(lane.pack.data, lane.outgoing);
  }
  transfers_.flush();
}

void Halo::complete(Phase phase) {
  compute_.flush();
  transfers_.finish();
  for (const Lane& lane : lanes_) {
    ranks_.exchange(lane.to, lane.outgoing, lane.from, lane.incoming);
    if (lane.from != Ranks::nobody) transfers_.write_bytes_async(lane.unpack.data, lane.incoming);
  }
  compute_.wait(transfers_.mark());
  for (const Lane& lane : lanes_) grid_.launch(compute_, phase, lane.unpack);
}

}  // namespace kiln::lbm
