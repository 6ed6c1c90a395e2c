#pragma once

#include <kiln/sparse/files.hpp>

// The rules of a Matrix Market banner, which the reader and the writer share.
namespace kiln::sparse {

Banner parse_banner(std::string_view line);

/// Refuses words that contradict each other or the matrix's shape.
void check_banner(const Banner& banner);
void check_shape(const Banner& banner, std::uint64_t rows, std::uint64_t columns);

/// The value at (j, i), given the one at (i, j).
inline Value mirrored(Value value, Symmetry symmetry) {
  if (symmetry == Symmetry::skew_symmetric) return -value;
  return symmetry == Symmetry::hermitian ? std::conj(value) : value;
}

/// The first row of a column that a file stores: symmetries need only the lower triangle.
inline std::uint64_t first_stored_row(std::uint64_t column, Symmetry symmetry) {
  if (symmetry == Symmetry::general) return 0;
  return symmetry == Symmetry::skew_symmetric ? column + 1 : column;
}

inline bool is_integer(double number) {
  return std::isfinite(number) && number == std::floor(number);
}

}  // namespace kiln::sparse
