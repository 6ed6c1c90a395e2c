#pragma once

#include <kiln/sparse/arrays.hpp>
#include <kiln/sparse/format.hpp>

namespace kiln::sparse {

/// One level of a tensor's tree. Its nodes are numbered by *position*, and the children of
/// position `p` of the level above are the positions from `begin(p)` up to `begin(p + 1)`.
///
/// A level only ever grows at its end. What would not fit throws `ErrorCode::invalid_argument` and
/// changes nothing.
class Level {
 public:
  Level(LevelType type, std::uint64_t size, Width pointer_width, Width index_width);

  [[nodiscard]] bool is_dense() const { return type_ == LevelType::dense; }
  /// The size of the dimension that this level stores.
  [[nodiscard]] std::uint64_t size() const { return size_; }
  /// Both are empty in a dense level.
  [[nodiscard]] const IndexArray& pointers() const { return pointers_; }
  [[nodiscard]] const IndexArray& indices() const { return indices_; }

  [[nodiscard]] std::uint64_t begin(std::uint64_t parent) const {
    return is_dense() ? parent * size_ : pointers_[parent];
  }
  [[nodiscard]] std::uint64_t index_at(std::uint64_t position) const {
    return is_dense() ? position % size_ : indices_[position];
  }

  /// Ends a segment at `position`. Further copies add empty segments.
  void append_pointer(std::uint64_t position, std::uint64_t copies = 1);
  /// Adds an index to the open segment.
  void append_index(std::uint64_t index);
  /// Adds the indices of `source` from `begin` up to `end` in the same way, but faster.
  void append_indices(const IndexArray& source, std::size_t begin, std::size_t end);

  /// Each throws what appending its argument would.
  void check_pointer(std::uint64_t position) const;
  void check_index(std::uint64_t index) const;
  /// After these, that many segments or indices need no more memory.
  void make_room_for_segments(std::uint64_t count);
  void make_room_for_indices(std::uint64_t count) { indices_.make_room(count); }

  friend bool operator==(const Level&, const Level&) = default;

 private:
  void check_next_index(std::uint64_t index) const;

  LevelType type_;
  std::uint64_t size_;
  IndexArray pointers_;
  IndexArray indices_;
};

}  // namespace kiln::sparse
