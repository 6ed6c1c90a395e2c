#pragma once

#include <filesystem>
#include <kiln/lbm/analysis.hpp>
#include <set>

// Every rank makes each call, and the root rank replaces the file atomically.
namespace kiln::lbm {

enum class Quantity { speed, vorticity };

/// A picture of the x-y plane, half way along z, above a labelled colour scale.
void write_picture(const Solver& solver, const Case& flow, Quantity quantity,
                   const std::filesystem::path& png);

/// The velocity, density and solid cells in VTK's legacy binary format, in lattice units.
void write_vtk(const Solver& solver, const std::filesystem::path& vtk);

/// A flow over time, for ParaView: VTK files, and an index that gives each its step as its time.
class VtkSeries {
 public:
  /// For `flow.vtk`, the index is `flow.vtk.series` and a frame `flow_000100.vtk`. Throws
  /// `ErrorCode::invalid_argument` if the name is not UTF-8, as the index must be.
  explicit VtkSeries(const std::filesystem::path& vtk);

  [[nodiscard]] std::filesystem::path index() const;
  [[nodiscard]] std::filesystem::path frame(std::uint64_t time) const;

  /// Takes over the frames that an earlier run's index lists. Only the root rank need call it.
  void resume();
  /// Writes a frame and then the index, which drops any later frames. Their files stay.
  void add(const Solver& solver);

 private:
  std::string stem_;
  std::set<std::uint64_t> times_;
};

/// `profile` under the header `y,u` or `x,v`.
void write_profile(const Solver& solver, const Case& flow, int axis,
                   const std::filesystem::path& csv);

/// A history under the header `step,drag,lift`.
void write_loads(const Solver& solver, std::span<const Load> history,
                 const std::filesystem::path& csv);

}  // namespace kiln::lbm
