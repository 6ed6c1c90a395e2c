#pragma once

#include <filesystem>
#include <kiln/lbm/cases.hpp>
#include <kiln/lbm/output.hpp>
#include <kiln/support/command_line.hpp>
#include <optional>

namespace kiln::lbm {

/// One of the command's cases.
struct CaseEntry {
  std::string_view name;
  std::string_view description;
  std::string_view length;  ///< What --size measures.
  std::int64_t default_size;
  double height;  ///< The grid's, over --size.
  Quantity default_quantity;
  Case (*make)(const Parameters&, Drive);
};

/// What the command line asks for.
struct Request {
  using File = std::optional<std::filesystem::path>;

  explicit Request(const CaseEntry& chosen) : entry(chosen), quantity(chosen.default_quantity) {}

  /// Adds the options that fill this request in.
  void declare(support::Command& command);
  /// Throws `UsageError` for options that contradict each other or make no stable flow.
  [[nodiscard]] Case make_case() const;
  /// Throws before the run if an output cannot be written, or would replace another file of it.
  void check_files(support::Context& context) const;

  const CaseEntry& entry;
  Parameters parameters;
  std::optional<std::int64_t> size;
  std::optional<Lattice> lattice;
  std::optional<int> dimensions;
  std::optional<Drive> drive;
  std::optional<double> absorption;
  std::optional<double> magic;
  std::optional<Vector> force;
  File mask;
  std::string mask_axes;
  bool allow_unstable = false;
  bool cell_lists = false;

  std::optional<std::uint64_t> steps;
  std::optional<double> tolerance;
  File resume;
  File checkpoint;
  std::optional<std::uint64_t> checkpoint_every;

  Quantity quantity;
  File png;
  File vtk;
  std::optional<std::uint64_t> vtk_every;
  File profile;
  File cross_profile;
  File forces;
};

}  // namespace kiln::lbm
