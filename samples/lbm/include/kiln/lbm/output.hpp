#pragma once

#include <filesystem>
#include <kiln/lbm/analysis.hpp>

// Every rank makes each call, and the root rank replaces the file atomically.
namespace kiln::lbm {

enum class Quantity { speed, vorticity };

/// A picture of the x-y plane, half way along z, above a labelled colour scale.
void write_picture(const Solver& solver, const Case& flow, Quantity quantity,
                   const std::filesystem::path& png);

/// The velocity, density and solid cells in VTK's legacy binary format, in lattice units.
void write_vtk(const Solver& solver, const std::filesystem::path& vtk);

/// `profile` under the header `y,u` or `x,v`.
void write_profile(const Solver& solver, const Case& flow, int axis,
                   const std::filesystem::path& csv);

/// A history under the header `step,drag,lift`.
void write_loads(const Solver& solver, std::span<const Load> history,
                 const std::filesystem::path& csv);

}  // namespace kiln::lbm
