#pragma once

#include <kiln/device.hpp>
#include <span>
#include <string_view>
#include <vector>

#include "slab.hpp"

namespace kiln::lbm {

enum class Phase { tick, tock };

/// The phase of the step that ends at `time`. The initial state counts as a tock.
constexpr Phase phase_at(std::uint64_t time) { return time % 2 == 1 ? Phase::tick : Phase::tock; }

/// One use of an operator.
struct Sweep {
  std::string_view name;
  Stretch stretch;  ///< Of the grid or, if there is one, of `cells`.
  RawBuffer data;
  RawBuffer cells;
  std::uint32_t option = 0;
};

/// The populations and flags of a slab on a device, and the means to run operators over them.
class Grid {
 public:
  /// `program` is built from `kernel_source` with the same `wide_indices`. The populations start at
  /// rest, and the flags undefined.
  Grid(Program program, const Setup& setup, const Slab& slab, bool wide_indices);

  [[nodiscard]] const Program& program() const { return program_; }
  [[nodiscard]] const Buffer<std::uint8_t>& flags() const { return flags_; }

  /// Finds the operator's kernel by name, and enqueues it.
  void launch(const Queue& queue, Phase phase, const Sweep& sweep) const;

  // Buffers of the kernels' types `cell_index` and `real`.
  [[nodiscard]] RawBuffer upload_indices(const std::vector<std::int64_t>& indices) const;
  [[nodiscard]] RawBuffer upload_reals(const std::vector<double>& values) const;
  /// Runs an operator that writes `count` values of type `real`, and returns them.
  [[nodiscard]] std::vector<double> collect(Phase phase, Sweep sweep, std::size_t count) const;

 private:
  Program program_;
  Device device_;
  bool doubles_;
  bool wide_indices_;
  std::array<std::uint32_t, 4> box_;
  std::array<double, 5> fluid_;
  std::vector<RawBuffer> populations_;
  Buffer<std::uint8_t> flags_;
};

Source kernel_source(const Setup& setup, bool wide_indices);

}  // namespace kiln::lbm
