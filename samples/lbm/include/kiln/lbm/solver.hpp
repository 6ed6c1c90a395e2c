#pragma once

#include <kiln/device.hpp>
#include <kiln/lbm/ranks.hpp>
#include <kiln/lbm/setup.hpp>
#include <memory>
#include <optional>
#include <span>
#include <vector>

namespace kiln::lbm {

/// Choices that leave the flow as it is.
struct Options {
  std::shared_ptr<Ranks> ranks = one_rank();
  /// Runs `collide` over a list of the fluid's cells. The list costs memory and bandwidth, so it
  /// pays only where most of the grid is solid.
  bool cell_lists = false;
  /// Uses 64-bit cell indices even if 32 bits would do.
  bool wide_indices = false;
  /// Whether to store and advance cells two at a time; only in `Precision::f16`, and without
  /// `cell_lists`. By default, on a GPU, if the grid is large and nearly all open fluid.
  std::optional<bool> pairs;
};

/// A flow on a device, or one rank's slab of it.
///
/// Not thread-safe. With several ranks, all must make the same calls in the same order, and an
/// exception on one rank leaves the others waiting.
class Solver {
 public:
  /// Receives cells in index order, some at a time, on the root rank alone.
  using MomentsVisitor = std::function<void(std::int64_t first, std::span<const Moments>)>;
  using BytesVisitor = std::function<void(std::span<std::byte>)>;

  /// Builds the kernels and sets the initial state. Throws what `validate` does,
  /// `ErrorCode::unsupported` if the device lacks doubles, and `ErrorCode::out_of_memory` with the
  /// amount that the grid needs.
  Solver(const Device& device, Setup setup, const Options& options = {});
  Solver(Solver&&) noexcept;
  Solver& operator=(Solver&&) noexcept;
  ~Solver();

  [[nodiscard]] const Setup& setup() const;
  [[nodiscard]] Ranks& ranks() const;
  /// The four kernels of an operator, such as `collide`.
  [[nodiscard]] Program program(const std::string& name) const;
  /// The steps taken so far.
  [[nodiscard]] std::uint64_t time() const;

  /// Gives any number of steps to the device's default queue. With one rank it does not wait.
  void step(std::uint64_t count = 1);
  void finish() const;

  /// The state of some cells, on every rank. A solid cell is at rest with density 1.
  [[nodiscard]] std::vector<Moments> probe(std::span<const Point> cells) const;
  /// Visits the whole grid, with little memory on the host and on the device.
  void scan(const MomentsVisitor& visit) const;
  /// The whole grid in index order on the root rank, and nothing on the others.
  [[nodiscard]] std::vector<Moments> field() const;
  /// The force of the fluid on all solid cells together, on every rank.
  [[nodiscard]] Vector obstacle_force() const;

  /// Gives the root rank the stored populations that each cell last sent, cell by cell.
  void export_populations(const BytesVisitor& take) const;
  /// The reverse, for a state after `time` steps. The number of ranks may differ.
  void import_populations(std::uint64_t time, const BytesVisitor& fill);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace kiln::lbm
