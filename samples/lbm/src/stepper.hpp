#pragma once

#include <kiln/lbm/solver.hpp>
#include <optional>

#include "geometry.hpp"
#include "halo.hpp"

namespace kiln::lbm {

/// Records the launches of a step once, and replays them. The grid must outlive it.
class Stepper {
 public:
  Stepper(const Grid& grid, const Setup& setup, const Slab& slab, const Geometry& geometry,
          const Options& options);

  /// Enqueues `count` steps from `time`.
  void advance(std::uint64_t time, std::uint64_t count);
  /// Updates the ghost layers, after something other than a step has set the cells.
  void share_edges(Phase phase);

 private:
  /// One phase. The edge layers, which neighbouring ranks wait for, are apart from the rest.
  struct Step {
    Recording edges;
    Recording interior;
  };

  void take_step(Phase phase);

  Queue queue_;
  std::array<Step, 2> steps_;
  Recording pair_;            ///< A tick and a tock. Only with one rank.
  std::optional<Halo> halo_;  ///< Only with several.
};

}  // namespace kiln::lbm
