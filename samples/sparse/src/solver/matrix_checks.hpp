#pragma once

#include <kiln/sparse/tensor.hpp>

namespace kiln::sparse {

/// The diagonal of a matrix that passes the checks that `Solver` describes.
std::vector<double> checked_diagonal(const Tensor& matrix);

inline bool is_finite(Value value) {
  return std::isfinite(value.real()) && std::isfinite(value.imag());
}

}  // namespace kiln::sparse
