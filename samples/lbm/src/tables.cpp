#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <kiln/lbm/output.hpp>

#include "root_file.hpp"

namespace kiln::lbm {
namespace {

template <class Real>
void append_big_endian(std::string& bytes, Real value) {
  auto digits = std::bit_cast<std::array<char, sizeof(Real)>>(value);
  if constexpr (std::endian::native == std::endian::little) std::ranges::reverse(digits);
  bytes.append(digits.data(), digits.size());
}

/// One array of a VTK file, with the numbers that `values_of` takes from each cell.
template <class ValuesOf>
void write_array(const Solver& solver, const support::ByteSink& sink, const ValuesOf& values_of) {
  const bool doubles = solver.setup().precision == Precision::f64;
  solver.scan([&](std::int64_t, std::span<const Moments> cells) {
    std::string bytes;
    for (const Moments& cell : cells) {
      for (const double value : values_of(cell)) {
        doubles ? append_big_endian(bytes, value) : append_big_endian(bytes, float(value));
      }
    }
    sink(bytes);
  });
}

void write_solid_cells(const Setup& setup, const support::ByteSink& sink) {
  std::string row(setup.size[0], 0);
  for (std::int64_t first = 0; first < cell_count(setup.size); first += setup.size[0]) {
    for (Point cell = point_at(first, setup.size); cell[0] < setup.size[0]; ++cell[0]) {
      row[cell[0]] = char(setup.solid(cell));
    }
    sink(row);
  }
}

}  // namespace

void write_vtk(const Solver& solver, const std::filesystem::path& vtk) {
  const Setup& setup = solver.setup();
  const std::int64_t cells = cell_count(setup.size);
  const char* const real = setup.precision == Precision::f64 ? "double" : "float";
  write_on_root(solver.ranks(), vtk, [&](const support::ByteSink& sink) {
    sink(
        fmt::format("# vtk DataFile Version 3.0\nkiln-lbm, step {}\nBINARY\n"
                    "DATASET STRUCTURED_POINTS\nDIMENSIONS {} {} {}\nORIGIN 0.5 0.5 0.5\n"
                    "SPACING 1 1 1\nPOINT_DATA {}\nVECTORS velocity {}\n",
                    solver.time(), setup.size[0], setup.size[1], setup.size[2], cells, real));
    write_array(solver, sink, [](const Moments& cell) { return cell.velocity; });
    sink(fmt::format("\nSCALARS density {}\nLOOKUP_TABLE default\n", real));
    write_array(solver, sink, [](const Moments& cell) { return std::array{cell.density}; });
    if (setup.solid && solver.ranks().is_root()) {
      // As field data, since VTK's readers by default keep only the first array of scalars.
      sink(fmt::format("\nFIELD flags 1\nsolid 1 {} unsigned_char\n", cells));
      write_solid_cells(setup, sink);
    }
    sink("\n");
  });
}

void write_profile(const Solver& solver, const Case& flow, int axis,
                   const std::filesystem::path& csv) {
  std::string text = axis == 1 ? "y,u\n" : "x,v\n";
  for (const auto& [place, value] : profile(solver, flow, axis)) {
    text += fmt::format("{},{}\n", place, value);
  }
  if (solver.ranks().is_root()) support::write_file(csv, text);
}

void write_loads(const Solver& solver, std::span<const Load> history,
                 const std::filesystem::path& csv) {
  std::string text = "step,drag,lift\n";
  for (const auto& [time, drag, lift] : history) {
    text += fmt::format("{},{:.7g},{:.7g}\n", time, drag, lift);
  }
  if (solver.ranks().is_root()) support::write_file(csv, text);
}

}  // namespace kiln::lbm
