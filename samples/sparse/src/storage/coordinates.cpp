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

// Readers call this for every line, and it is faster with the arrays' members inlined.
[[gnu::flatten]] void Coordinates::add(Indices indices, Value value) {
  check_indices(indices, sizes_);
  try {
    for (std::size_t at = 0; at < indices.size(); ++at) indices_[at].push_back(indices[at]);
    values_.push_back(value);
  } catch (...) {
    for (IndexArray& array : indices_) array.resize(entries());
    throw;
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

std::vector<std::uint8_t> Coordinates::run_starts(std::span<const std::size_t> dimensions) const {
  std::vector<std::uint8_t> starts(entries());
  if (starts.empty()) return starts;
  starts[0] = 1;
  for (const std::size_t dimension : dimensions) {
    indices_.at(dimension).visit([marks = std::span(starts)](const auto& all) {
      const std::span indices(all);
      for (std::size_t at = 1; at < marks.size(); ++at) marks[at] |= indices[at] != indices[at - 1];
    });
  }
  return starts;
}

void Coordinates::sum_duplicates() {
  const std::vector<std::uint8_t> starts = run_starts(natural_order(rank()));
  const std::size_t count = starts.size();
  const std::size_t first_repeat = std::ranges::find(starts, 0) - starts.begin();
  if (first_repeat == count) return;

  // Each sum goes into the first of its terms and zeros into the rest, so a failure loses nothing.
  for (std::size_t first = first_repeat - 1, end = first_repeat; end < count; first = end++) {
    if (starts[end] != 0) continue;
    Value sum = values_[first];
    for (; end < count && starts[end] == 0; ++end) sum += values_[end];
    values_.set(first, sum);
    for (std::size_t entry = first + 1; entry < end; ++entry) values_.set(entry, 0);
  }

  const auto drop_repeats = [&](auto& elements) {
    std::size_t kept = first_repeat;
    for (std::size_t entry = first_repeat; entry < count; ++entry) {
      if (starts[entry] != 0) elements[kept++] = elements[entry];
    }
    elements.erase(elements.begin() + kept, elements.end());
  };
  for (IndexArray& indices : indices_) indices.visit(drop_repeats);
  values_.visit(drop_repeats);
}

}  // namespace kiln::sparse
