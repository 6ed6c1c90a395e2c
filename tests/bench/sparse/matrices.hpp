#pragma once

#include <kiln/sparse.hpp>
#include <span>

namespace kiln::bench::sparse {

using namespace kiln::sparse;

/// How to generate a square CSR matrix with 32-bit pointers and indices.
struct Recipe {
  std::string_view name;
  /// From a mesh, and positive definite. The others have scattered columns.
  bool regular;
  /// With `scale` 1 it has 20 million entries or more, and with 10 about a thousandth of that.
  Tensor (*generate)(ValueType type, int scale);
};

std::span<const Recipe> recipes();

/// A well-mixed function of `key`, in [0, 1).
double noise(std::uint64_t key);
ValueArray noise_vector(ValueType type, std::uint64_t size);

/// y = A x for a real CSR matrix, by the plain loop, in double precision.
std::vector<double> host_product(const Tensor& matrix, const ValueArray& x);

/// Ends the benchmark unless `y` is `expected` up to rounding.
void require_close(const ValueArray& y, const std::vector<double>& expected,
                   const std::string& what);

}  // namespace kiln::bench::sparse
