#pragma once

#include <filesystem>
#include <kiln/lbm/solver.hpp>

// A run that resumes from a checkpoint on the same device continues bit for bit. The file does not
// depend on the device or the number of ranks, and only the root rank touches it.
namespace kiln::lbm {

/// Replaces `file` atomically.
void save_checkpoint(const Solver& solver, const std::filesystem::path& file);

/// Sets the solver's populations and time. Throws, leaving the solver as it was,
/// `ErrorCode::bad_format` for a damaged, foreign or newer file and `ErrorCode::invalid_argument`,
/// with the differences, for one of another setup.
void load_checkpoint(Solver& solver, const std::filesystem::path& file);

}  // namespace kiln::lbm
