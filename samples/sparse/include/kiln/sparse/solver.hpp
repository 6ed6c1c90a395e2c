#pragma once

#include <functional>
#include <kiln/sparse/device_tensor.hpp>
#include <optional>
#include <string>
#include <vector>

namespace kiln::sparse {

struct SolveOptions {
  /// The largest acceptable |b - A x| / |b|. Default: 1e-8 in double and 1e-4 in float.
  std::optional<double> tolerance;
  /// Default: ten times the rows, and at least 1000.
  std::optional<std::uint32_t> max_iterations;
  /// Optional: called between batches of iterations, with the last entry of the history.
  std::function<void(std::uint32_t iterations, double residual)> progress;
};

enum class SolveStatus {
  converged,
  iteration_limit,
  stalled,  ///< Rounding keeps the true residual above the tolerance.
  not_positive_definite,
  overflow,
};

struct Solution {
  ValueArray x;  ///< The last iterate, whatever the status.
  SolveStatus status = SolveStatus::converged;
  std::uint32_t iterations = 0;
  double tolerance = 0;
  /// |b - A x| / |b|, computed afresh from `x`; 0 if b is zero.
  double residual = 0;
  /// The relative residual that the iteration itself tracks: at the start and after each step.
  std::vector<double> history;
  /// The device's time in the iterations.
  Seconds iteration_time{};

  [[nodiscard]] bool converged() const { return status == SolveStatus::converged; }
  /// A sentence on how the solve ended and, if it failed, what may help.
  [[nodiscard]] std::string explanation() const;
};

/// Conjugate gradients with a Jacobi preconditioner, for a matrix that is symmetric (Hermitian, if
/// complex) and positive definite, in any format.
///
/// Copies share the device memory, and threads may solve at once.
class Solver {
 public:
  /// Throws `ErrorCode::invalid_argument`, saying which, if the matrix is not square, finite or
  /// symmetric, or if a 1 x 1 or 2 x 2 block on its diagonal shows that it is not positive
  /// definite. Other indefinite matrices show up in `solve`, if the iteration meets their negative
  /// curvature.
  Solver(const Device& device, const Tensor& matrix);

  /// Solves A x = b from x = 0. Blocks. Throws for wrong arguments, but not for lack of
  /// convergence.
  [[nodiscard]] Solution solve(const ValueArray& b, const SolveOptions& options = {}) const;

  /// See `DeviceTensor::planning_time`.
  [[nodiscard]] Seconds planning_time() const { return matrix_.planning_time(); }

 private:
  Device device_;
  std::vector<double> diagonal_;
  DeviceTensor matrix_;
};

}  // namespace kiln::sparse
