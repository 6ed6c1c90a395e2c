#pragma once

#include <kiln/sparse/arrays.hpp>
#include <span>
#include <vector>

namespace kiln::sparse {

/// One number for each dimension, counted from 0.
using Indices = std::span<const std::uint64_t>;

/// A list of entries in any order, duplicates allowed: what files hold and tensors are built from.
///
/// A plain value. Failures throw `kiln::Error`.
class Coordinates {
 public:
  explicit Coordinates(std::vector<std::uint64_t> sizes, ValueType type = ValueType::f64);

  [[nodiscard]] std::size_t rank() const { return sizes_.size(); }
  [[nodiscard]] const std::vector<std::uint64_t>& sizes() const { return sizes_; }
  [[nodiscard]] std::size_t entries() const { return values_.size(); }
  /// Every entry's index in one dimension.
  [[nodiscard]] const IndexArray& indices(std::size_t dimension) const {
    return indices_[dimension];
  }
  [[nodiscard]] const ValueArray& values() const { return values_; }

  /// Refuses an index out of range and a value that the type cannot hold, and changes nothing then.
  void add(Indices indices, Value value);
  void add(std::initializer_list<std::uint64_t> indices, Value value) {
    add(Indices(indices), value);
  }
  void reserve(std::uint64_t entries);
  /// Grows a dimension to at least `size`.
  void extend(std::size_t dimension, std::uint64_t size);

  /// Sorts by dimension `order[0]`, then `order[1]` and so on, and replaces duplicates by their
  /// sum, taken in the order in which they were added. Linear in the entries. Throws if a sum is
  /// beyond a float's range; the entries then still add up to the same tensor.
  void sort_and_sum(std::span<const std::size_t> order);
  /// The same, in row-major order.
  void sort_and_sum();

  /// For each entry, whether it is the first or differs from the one before in any of `dimensions`.
  /// In sorted entries, that marks where runs of equal indices start.
  [[nodiscard]] std::vector<std::uint8_t> run_starts(std::span<const std::size_t> dimensions) const;

  friend bool operator==(const Coordinates&, const Coordinates&) = default;

 private:
  void sum_duplicates();

  std::vector<std::uint64_t> sizes_;
  std::vector<IndexArray> indices_;
  ValueArray values_;
};

}  // namespace kiln::sparse
