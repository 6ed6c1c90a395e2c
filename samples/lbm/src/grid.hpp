#pragma once

#include <kiln/device.hpp>
#include <span>
#include <string>
#include <vector>

#include "operators.hpp"
#include "slab.hpp"

namespace kiln::lbm {

enum class Phase { tick, tock };

/// The phase of the step that ends at `time`. The initial state counts as a tock.
constexpr Phase phase_at(std::uint64_t time) { return time % 2 == 1 ? Phase::tick : Phase::tock; }

/// One use of an operator.
struct Sweep {
  std::string name;
  Stretch stretch;  ///< Of the grid or, if there is one, of `cells`.
  RawBuffer data;
  RawBuffer cells;
  std::uint32_t option = 0;
};

/// The populations and flags of a slab on a device, and the means to run operators over them.
class Grid {
 public:
  /// The populations start at rest. `operators` must outlive this.
  Grid(const Operators& operators, const Setup& setup, const Slab& slab,
       std::span<const std::uint8_t> flags);

  [[nodiscard]] const Device& device() const { return operators_.device(); }
  [[nodiscard]] bool pairs() const { return operators_.pairs(); }

  /// Finds the kernel by name, and enqueues it. The operator must have been prepared.
  void launch(const Queue& queue, Phase phase, const Sweep& sweep) const;
  /// Enqueues `collide_pairs`, which advances every cell that has no flag.
  void launch_pairs(const Queue& queue, Phase phase) const;

  // Buffers of the kernels' types `cell_index` and `real`.
  [[nodiscard]] RawBuffer upload_indices(const std::vector<std::int64_t>& indices) const;
  [[nodiscard]] RawBuffer upload_reals(const std::vector<double>& values) const;
  /// Runs an operator that writes `count` values of type `real`, and returns them.
  [[nodiscard]] std::vector<double> collect(Phase phase, Sweep sweep, std::size_t count) const;

 private:
  const Operators& operators_;
  bool doubles_;
  std::array<std::uint32_t, 4> box_;
  std::array<double, 5> fluid_;
  std::array<std::uint32_t, 3> pairs_box_;
  RawBuffer pairs_fluid_;
  std::vector<RawBuffer> populations_;
  Buffer<std::uint8_t> flags_;
};

}  // namespace kiln::lbm
