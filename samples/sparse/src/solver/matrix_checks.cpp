#include "solver/matrix_checks.hpp"

#include <algorithm>
#include <limits>

#include "errors.hpp"
#include "parallel.hpp"

// Messages count rows and columns from 1, as files do.
namespace kiln::sparse {
namespace {

/// Calls `check(row, column, value)` for each stored value, on several threads.
template <class Check>
void check_entries(const Tensor& matrix, const Check& check) {
  const Level& outer = matrix.levels()[0];
  const Level& inner = matrix.levels()[1];
  const bool by_rows = matrix.format().order[0] == 0;
  in_parallel(matrix.positions(1), matrix.values().size(), [&](auto first, auto last) {
    for (std::uint64_t fiber = first; fiber < last; ++fiber) {
      const std::uint64_t major = outer.index_at(fiber);
      const std::uint64_t end = inner.begin(fiber + 1);
      for (std::uint64_t entry = inner.begin(fiber); entry < end; ++entry) {
        const std::uint64_t minor = inner.index_at(entry);
        check(by_rows ? major : minor, by_rows ? minor : major, matrix.values()[entry]);
      }
    }
  });
}

/// Assembly in a different order leaves mirrored entries a few roundings apart, which is harmless.
bool differ_by_rounding(const Tensor& matrix, std::uint64_t row, std::uint64_t column, Value one,
                        Value other) {
  const double epsilon = is_double(matrix.format().value_type)
                             ? std::numeric_limits<double>::epsilon()
                             : std::numeric_limits<float>::epsilon();
  const double diagonal_scale =
      std::sqrt(std::abs(matrix.at({row, row}))) * std::sqrt(std::abs(matrix.at({column, column})));
  return std::abs(one - other) <= 16 * epsilon * std::max(std::abs(one), diagonal_scale);
}

void check_finite_and_symmetric(const Tensor& matrix) {
  check_entries(matrix, [&](std::uint64_t row, std::uint64_t column, Value value) {
    if (!is_finite(value)) {
      refuse("the matrix is not finite: row {}, column {} holds {}", row + 1, column + 1,
             describe(value));
    }
    const Value opposite = matrix.at({column, row});
    if (value == std::conj(opposite) || !is_finite(opposite)) return;
    if (differ_by_rounding(matrix, row, column, value, std::conj(opposite))) return;
    refuse(
        "the matrix is not {}: row {}, column {} holds {}, but row {}, column {} holds {}; "
        "conjugate gradients cannot solve it",
        is_complex(matrix.format().value_type) ? "symmetric in the Hermitian sense" : "symmetric",
        row + 1, column + 1, describe(value), column + 1, row + 1, describe(opposite));
  });
}

std::vector<double> positive_diagonal(const Tensor& matrix) {
  std::vector<double> diagonal;
  for (std::uint64_t row = 0; row < matrix.sizes()[0]; ++row) {
    diagonal.push_back(matrix.at({row, row}).real());
    if (diagonal.back() > 0) continue;
    refuse("the matrix is not positive definite: its diagonal holds {} in row {}", diagonal.back(),
           row + 1);
  }
  return diagonal;
}

void check_blocks(const Tensor& matrix, const std::vector<double>& diagonal) {
  check_entries(matrix, [&](std::uint64_t row, std::uint64_t column, Value value) {
    if (row >= column) return;
    const double size = std::abs(value);
    if (size / diagonal[row] * (size / diagonal[column]) < 1)
      return;  // In this order, no overflow.
    refuse(
        "the matrix is not positive definite: row {}, column {} holds {}, which outweighs {} and "
        "{} on the diagonal",
        row + 1, column + 1, describe(value), diagonal[row], diagonal[column]);
  });
}

}  // namespace

std::vector<double> checked_diagonal(const Tensor& matrix) {
  matrix.require_finished();
  if (matrix.rank() != 2)
    refuse("the solver needs a matrix, not a tensor of rank {}", matrix.rank());
  if (matrix.sizes()[0] != matrix.sizes()[1]) {
    refuse("the matrix is not square: it has {} rows and {} columns", matrix.sizes()[0],
           matrix.sizes()[1]);
  }
  check_finite_and_symmetric(matrix);
  std::vector<double> diagonal = positive_diagonal(matrix);
  check_blocks(matrix, diagonal);
  return diagonal;
}

}  // namespace kiln::sparse
