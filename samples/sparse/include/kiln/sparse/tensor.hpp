#pragma once

#include <functional>
#include <kiln/sparse/coordinates.hpp>
#include <kiln/sparse/format.hpp>
#include <kiln/sparse/level.hpp>
#include <vector>

namespace kiln::sparse {

/// A tensor of any rank in host memory, stored level by level as its `Format` says.
///
/// A plain value; threads may share a finished one. Failures throw `kiln::Error`, in release builds
/// too, and leave the tensor as it was.
class Tensor {
 public:
  /// An empty tensor, to be filled by `insert` and then finished.
  Tensor(std::vector<std::uint64_t> sizes, Format format);
  /// A finished tensor of `coordinates`, whose duplicates are summed. Moving them in saves a copy.
  Tensor(Coordinates coordinates, Format format);

  /// Appends an entry. `indices` are by dimension, and must come after the last entry's when both
  /// are compared in the order of the levels.
  void insert(Indices indices, Value value);
  void insert(std::initializer_list<std::uint64_t> indices, Value value) {
    insert(Indices(indices), value);
  }
  /// Closes the open segments, after which the tensor can be used and no longer changed.
  void finish();
  /// Throws unless the tensor is finished.
  void require_finished() const;

  [[nodiscard]] std::size_t rank() const { return sizes_.size(); }
  [[nodiscard]] const std::vector<std::uint64_t>& sizes() const { return sizes_; }
  [[nodiscard]] const Format& format() const { return format_; }
  [[nodiscard]] const std::vector<Level>& levels() const { return levels_; }
  /// One for each position of the last level.
  [[nodiscard]] const ValueArray& values() const { return values_; }
  /// Of the pointers, indices and values together.
  [[nodiscard]] std::uint64_t bytes() const;

  // The rest need a finished tensor.

  /// How many positions the first `depth` levels end in. The root, at depth 0, is one.
  [[nodiscard]] std::uint64_t positions(std::size_t depth) const;
  /// The value at `indices`, or zero if none is stored.
  [[nodiscard]] Value at(Indices indices) const;
  [[nodiscard]] Value at(std::initializer_list<std::uint64_t> indices) const {
    return at(Indices(indices));
  }
  /// Visits the entries in storage order. Zeros are entries in a compressed last level, where
  /// someone put them, but not in a dense one, where they fill the gaps.
  void for_each_entry(const std::function<void(Indices, Value)>& visit) const;
  [[nodiscard]] Coordinates to_coordinates() const;
  [[nodiscard]] Tensor convert(Format format) const;

 private:
  /// The last entry's node in one level.
  struct Step {
    std::uint64_t index = 0;
    std::uint64_t position = 0;
  };

  void extend_fiber(const Coordinates& coordinates, std::size_t begin, std::size_t end);
  [[nodiscard]] std::size_t first_new_level(Indices indices) const;
  void prepare_path(Indices indices, std::size_t first_level);
  void append_path(Indices indices, std::size_t first_level);
  void make_room_below(std::size_t depth, std::uint64_t parents);

  std::vector<std::uint64_t> sizes_;
  Format format_;
  std::vector<Level> levels_;
  ValueArray values_;
  std::vector<Step> path_;
  bool finished_ = false;
};

}  // namespace kiln::sparse
