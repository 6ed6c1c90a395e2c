#pragma once

#include <kiln/lbm/ranks.hpp>

#include "grid.hpp"

namespace kiln::lbm {

/// Makes a slab's ghost layers send what the neighbouring ranks' edge layers have just sent.
///
/// An exchange is `start`, any work on cells inside the edge layers, and `complete`. The transfers
/// have a queue of their own, so that work hides them. The grid and the ranks must outlive this.
class Halo {
 public:
  Halo(const Grid& grid, const Setup& setup, const Slab& slab, Ranks& ranks);

  /// Packs the edge layers, after the work that the default queue has, and starts to fetch them.
  void start(Phase phase);
  /// Waits for them, swaps them with the neighbours, and enqueues the unpacking.
  void complete(Phase phase);

 private:
  /// The populations that travel one way along the split axis.
  struct Lane {
    int to;
    int from;
    Sweep pack;
    Sweep unpack;
    HostBuffer<std::byte> outgoing;
    HostBuffer<std::byte> incoming;
  };

  const Grid& grid_;
  Ranks& ranks_;
  Queue compute_;
  Queue transfers_;
  std::vector<Lane> lanes_;
};

}  // namespace kiln::lbm
