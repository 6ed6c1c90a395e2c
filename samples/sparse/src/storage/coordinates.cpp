#include <algorithm>
#include <kiln/sparse/coordinates.hpp>
#include <kiln/sparse/format.hpp>

#include "errors.hpp"
#include "storage/radix_sort.hpp"

namespace kiln::sparse {

Coordinates::Coordinates(std::vector<std::uint64_t> sizes, ValueType type)
    : sizes_(std::move(sizes)), values_(type) {
  indices_.reserve(rank());
  for (const std::uint64_t size : sizes_) indices_.emplace_back(width_for(size, Width::u32));
}

void Coordinates::reserve(std::uint64_t entries) {
  for (IndexArray& indices : indices_) indices.make_room(entries);
  values_.make_room(entries);
}

void Coordinates::add(Indices indices, Value value) {
  check_indices(indices, sizes_);
  reserve(entries() + 1);
  values_.push_back(value);  // The last step that can fail.
  for (std::size_t dimension = 0; dimension < rank(); ++dimension) {
    indices_[dimension].push_back(indices[dimension]);
  }
}

void Coordinates::extend(std::size_t dimension, std::uint64_t size) {
  if (size <= sizes_.at(dimension)) return;
  IndexArray& indices = indices_[dimension];
  if (size > largest(indices.width())) {
    IndexArray wider(width_for(size));
    for (std::size_t entry = 0; entry < entries(); ++entry) wider.push_back(indices[entry]);
    indices = std::move(wider);
  }
  sizes_[dimension] = size;
}

void Coordinates::sort_and_sum() { sort_and_sum(natural_order(rank())); }

void Coordinates::sort_and_sum(std::span<const std::size_t> order) {
  check_order(order, rank());
  std::vector<SortKey> keys;
  for (const std::size_t dimension : order)
    keys.push_back({&indices_[dimension], sizes_[dimension]});
  radix_sort(keys, values_);
  sum_duplicates();
}

bool Coordinates::repeats_previous(std::size_t entry) const {
  return std::all_of(indices_.rbegin(), indices_.rend(), [entry](const IndexArray& indices) {
    return indices[entry] == indices[entry - 1];
  });
}

void Coordinates::sum_duplicates() {
  const std::size_t count = entries();
  std::vector<bool> repeats(count + 1);
  bool any = false;
  // Each sum goes into the first of its terms and zeros into the rest, so a failure loses nothing.
  for (std::size_t first = 0, end = 1; first < count; first = end++) {
    if (end == count || !repeats_previous(end)) continue;
    Value sum = values_[first];
    for (; end < count && repeats_previous(end); ++end) sum += values_[end];
    values_.set(first, sum);
    for (std::size_t entry = first + 1; entry < end; ++entry) {
      values_.set(entry, 0);
      repeats[entry] = any = true;
    }
  }
  if (!any) return;

  const auto drop_repeats = [&](auto& elements) {
    std::size_t kept = 0;
    for (std::size_t entry = 0; entry < count; ++entry) {
      if (!repeats[entry]) elements[kept++] = elements[entry];
    }
    elements.erase(elements.begin() + kept, elements.end());
  };
  for (IndexArray& indices : indices_) indices.visit(drop_repeats);
  values_.visit(drop_repeats);
}

}  // namespace kiln::sparse
