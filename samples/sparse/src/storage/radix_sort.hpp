#pragma once

#include <kiln/sparse/arrays.hpp>
#include <span>

namespace kiln::sparse {

struct SortKey {
  IndexArray* indices;
  std::uint64_t size;  ///< Every index is below this.
};

/// Sorts parallel arrays by `keys`, the most significant first, keeping equal entries in order.
/// Needs two bytes and one element of scratch memory for each entry.
void radix_sort(std::span<const SortKey> keys, ValueArray& values);

}  // namespace kiln::sparse
