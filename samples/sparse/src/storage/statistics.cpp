#include <algorithm>
#include <cmath>
#include <kiln/sparse/statistics.hpp>

#include "errors.hpp"

namespace kiln::sparse {

RowStatistics row_statistics(Coordinates& coordinates) {
  if (coordinates.rank() == 0) refuse("a tensor of rank 0 has no rows");
  coordinates.sort_and_sum();
  const std::uint64_t row_count = coordinates.sizes()[0];
  const std::size_t entries = coordinates.entries();
  if (row_count == 0) return {};

  RowStatistics rows{.empty = row_count, .least = entries, .mean = double(entries) / row_count};
  const IndexArray& indices = coordinates.indices(0);
  double squares = 0;
  for (std::size_t first = 0, end = 0; first < entries; first = end) {
    while (end < entries && indices[end] == indices[first]) ++end;
    const std::uint64_t length = end - first;
    --rows.empty;
    rows.least = std::min(rows.least, length);
    rows.most = std::max(rows.most, length);
    squares += (length - rows.mean) * (length - rows.mean);
  }
  if (rows.empty > 0) rows.least = 0;
  rows.deviation = std::sqrt((squares + rows.empty * rows.mean * rows.mean) / row_count);
  return rows;
}

double bytes_in(const Format& format, Coordinates& coordinates) {
  coordinates.sort_and_sum(format.order);
  double bytes = 0;
  double positions = 1;
  for (std::size_t depth = 0; depth < coordinates.rank(); ++depth) {
    if (format.levels.at(depth) == LevelType::dense) {
      positions *= coordinates.sizes()[format.order[depth]];
    } else {
      bytes += (positions + 1) * bits(format.pointer_width) / 8;
      positions =
          std::ranges::count(coordinates.run_starts(std::span(format.order).first(depth + 1)), 1);
      bytes += positions * bits(format.index_width) / 8;
    }
  }
  return bytes + positions * device_type(format.value_type).size;
}

}  // namespace kiln::sparse
