#pragma once

#include <kiln/sparse/coordinates.hpp>
#include <kiln/sparse/format.hpp>

// Facts about a tensor that need no memory in proportion to its sizes.
namespace kiln::sparse {

/// Of the entries in each row; beyond rank 2, in each slice along the first dimension.
struct RowStatistics {
  std::uint64_t empty = 0;  ///< Rows without an entry.
  std::uint64_t least = 0;
  std::uint64_t most = 0;
  double mean = 0;
  double deviation = 0;
};

/// Sorts `coordinates` and sums their duplicates.
RowStatistics row_statistics(Coordinates& coordinates);

/// What `Tensor::bytes` would be in `format`, as a double because a dense format's can exceed any
/// integer. Sorts `coordinates` and sums their duplicates.
double bytes_in(const Format& format, Coordinates& coordinates);

}  // namespace kiln::sparse
