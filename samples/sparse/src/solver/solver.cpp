#include <algorithm>
#include <kiln/sparse/solver.hpp>
#include <limits>

#include "errors.hpp"
#include "solver/iteration.hpp"
#include "solver/matrix_checks.hpp"

namespace kiln::sparse {
namespace {

/// The power of two to divide b by so that r . z starts near 1. The iteration's dot products then
/// stay in range whatever the units of A and b. Empty if b is zero.
std::optional<int> scale_exponent(const ValueArray& b, std::span<const double> diagonal) {
  double largest_part = 0;
  for (std::size_t row = 0; row < b.size(); ++row) {
    const Value value = b[row];
    if (!is_finite(value)) {
      refuse("the right-hand side is not finite: row {} holds {}", row + 1, describe(value));
    }
    largest_part = std::max({largest_part, std::abs(value.real()), std::abs(value.imag())});
  }
  if (largest_part == 0) return std::nullopt;
  const auto [least, most] = std::ranges::minmax(diagonal);
  return std::ilogb(largest_part) - (std::ilogb(least) + std::ilogb(most)) / 4;
}

/// Multiplies by 2^exponent, in two steps because that power may itself be out of range.
template <class Real>
void scale(std::span<Real> parts, int exponent) {
  const double first = std::ldexp(1.0, exponent / 2);
  const double second = std::ldexp(1.0, exponent - exponent / 2);
  for (Real& part : parts) part = static_cast<Real>(part * first * second);
}

/// Steers an `Iteration` until the true residual is small enough, or cannot become so.
template <class Real>
class Steering {
 public:
  Steering(Iteration<Real>& iteration, std::uint32_t limit, const SolveOptions& options,
           Solution& solution)
      : iteration_(iteration),
        limit_(limit),
        options_(options),
        solution_(solution),
        b_norm_(iteration.refresh_residual()) {}

  /// The recurrence's residual drifts from the true one. If that turns out too large, the iteration
  /// starts again from it, for as long as this helps.
  SolveStatus run() {
    constexpr double least_target = std::numeric_limits<Real>::epsilon() / 16;
    solution_.residual = 1;
    solution_.history = {1};
    for (double target = solution_.tolerance; solution_.residual > solution_.tolerance;
         target = solution_.tolerance / 2) {
      if (solution_.iterations == limit_) return SolveStatus::iteration_limit;
      iteration_.restart(static_cast<Real>(std::max(target, least_target) * b_norm_), limit_);
      const IterationStatus status = run_batches();
      solution_.residual = iteration_.refresh_residual() / b_norm_;

      if (status == IterationStatus::not_positive) return SolveStatus::not_positive_definite;
      if (status == IterationStatus::not_finite || !std::isfinite(solution_.residual)) {
        return SolveStatus::overflow;
      }
      if (status == IterationStatus::reached_target && has_stalled()) return SolveStatus::stalled;
    }
    return SolveStatus::converged;
  }

 private:
  /// Near what rounding allows, the residual wanders, so one restart without gain proves nothing.
  bool has_stalled() {
    if (solution_.residual <= std::max(solution_.tolerance, 0.9 * best_residual_)) {
      best_residual_ = solution_.residual;
      return false;
    }
    return ++fruitless_restarts_ == 4;
  }

  /// Batches grow, so that the host seldom waits, but stay short enough to show progress.
  IterationStatus run_batches() {
    constexpr Seconds long_enough{0.01};
    const auto& state = iteration_.state();
    for (std::uint32_t batch = 16; state.status == IterationStatus::running;) {
      const Seconds time = iteration_.run(std::min(batch, limit_ - state.iterations));
      solution_.iteration_time += time;
      for (; solution_.iterations < state.iterations; ++solution_.iterations) {
        const double squared = state.history[solution_.iterations % state.history.size()];
        solution_.history.push_back(std::sqrt(squared) / b_norm_);
      }
      if (options_.progress) options_.progress(solution_.iterations, solution_.history.back());
      if (time < long_enough) batch = std::min(2 * batch, Iteration<Real>::longest_batch);
    }
    return state.status;
  }

  Iteration<Real>& iteration_;
  std::uint32_t limit_;
  const SolveOptions& options_;
  Solution& solution_;
  double b_norm_;
  double best_residual_ = 1;
  int fruitless_restarts_ = 0;
};

/// A complex array's real and imaginary parts in turn, or a real array itself.
template <class Real>
std::span<Real> parts_of(ValueArray& values) {
  const std::span<std::byte> bytes = values.writable_bytes();
  return {reinterpret_cast<Real*>(bytes.data()), bytes.size() / sizeof(Real)};
}

/// `solution.x` holds b on entry.
template <class Real>
void solve_in_place(const Device& device, const DeviceTensor& matrix,
                    std::span<const double> diagonal, int exponent, const SolveOptions& options,
                    Solution& solution) {
  const std::span<Real> parts = parts_of<Real>(solution.x);
  const std::size_t parts_per_row = parts.size() / diagonal.size();
  std::vector<Real> inverse_diagonal;
  inverse_diagonal.reserve(parts.size());
  for (const double value : diagonal) {
    for (std::size_t part = 0; part < parts_per_row; ++part) inverse_diagonal.push_back(1 / value);
  }
  scale(parts, -exponent);

  const std::uint64_t usual_limit =
      std::clamp<std::uint64_t>(10 * diagonal.size(), 1000, largest(Width::u32));
  Iteration<Real> iteration(device, matrix, parts, inverse_diagonal);
  solution.status =
      Steering(iteration, options.max_iterations.value_or(usual_limit), options, solution).run();

  iteration.read_x(parts);
  scale(parts, exponent);
  if (solution.converged() &&
      !std::ranges::all_of(parts, [](Real part) { return is_finite(part); })) {
    solution.status = SolveStatus::overflow;
  }
}

}  // namespace

Solver::Solver(const Device& device, const Tensor& matrix)
    : device_(device), diagonal_(checked_diagonal(matrix)), matrix_(device, matrix) {}

Solution Solver::solve(const ValueArray& b, const SolveOptions& options) const {
  const ValueType type = matrix_.value_type();
  if (b.type() != type) {
    refuse("the right-hand side holds {}, but the matrix {}", to_string(b.type()), to_string(type));
  }
  if (b.size() != diagonal_.size()) {
    refuse("the right-hand side has {} elements, but the matrix has {} rows", b.size(),
           diagonal_.size());
  }
  Solution solution{.x = b, .tolerance = options.tolerance.value_or(is_double(type) ? 1e-8 : 1e-4)};
  if (!(solution.tolerance >= 0)) {
    refuse("the tolerance must be zero or more, not {}", solution.tolerance);
  }

  if (const std::optional<int> exponent = scale_exponent(b, diagonal_)) {
    const auto solve = is_double(type) ? solve_in_place<double> : solve_in_place<float>;
    solve(device_, matrix_, diagonal_, *exponent, options, solution);
  } else {
    solution.history = {0};
  }
  return solution;
}

std::string Solution::explanation() const {
  const std::string_view in_double = is_double(x.type()) ? "" : ", or use double precision";
  switch (status) {
    case SolveStatus::converged:
      return fmt::format("converged in {} iterations, to a relative residual of {:.3g}", iterations,
                         residual);
    case SolveStatus::iteration_limit:
      return fmt::format(
          "the solve did not converge in {} iterations: the relative residual is {:.3g}, above "
          "{:g}; allow more iterations or a larger tolerance, and check that the matrix is not "
          "singular",
          iterations, residual, tolerance);
    case SolveStatus::stalled:
      return fmt::format(
          "the solve did not converge: after {} iterations, rounding keeps the relative residual "
          "at "
          "{:.3g}, above {:g}; choose a larger tolerance{}",
          iterations, residual, tolerance, in_double);
    case SolveStatus::not_positive_definite:
      return fmt::format(
          "the matrix is not positive definite: iteration {} found a direction p in which p . A p "
          "is zero or negative, so it is indefinite, or singular in this precision",
          iterations + 1);
    case SolveStatus::overflow:
      break;
  }
  return fmt::format(
      "the solve did not converge: its numbers overflowed after {} iterations; check that the "
      "matrix is not singular, scale it{}",
      iterations, in_double);
}

}  // namespace kiln::sparse
