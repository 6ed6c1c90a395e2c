#include <algorithm>
#include <functional>
#include <kiln/sparse/level.hpp>

#include "errors.hpp"

namespace kiln::sparse {

Level::Level(LevelType type, std::uint64_t size, Width pointer_width, Width index_width)
    : type_(type), size_(size), pointers_(pointer_width), indices_(index_width) {
  if (!is_dense()) pointers_.push_back(0);
}

void Level::check_pointer(std::uint64_t position) const {
  if (is_dense()) refuse("a dense level stores no pointers");
  if (position > largest(pointers_.width())) {
    refuse("the position {} is too large for {}-bit pointers; use wider pointers", position,
           bits(pointers_.width()));
  }
  if (const std::uint64_t last = pointers_[pointers_.size() - 1]; position < last) {
    refuse("the position {} is out of order: the last segment ends at {}", position, last);
  }
}

void Level::check_index(std::uint64_t index) const {
  if (is_dense()) refuse("a dense level stores no indices");
  if (index >= size_) refuse("the index {} is out of range for a size of {}", index, size_);
  if (index > largest(indices_.width())) {
    refuse("the index {} is too large for {}-bit indices; use wider indices", index,
           bits(indices_.width()));
  }
}

void Level::make_room_for_segments(std::uint64_t count) {
  pointers_.make_room(std::max(count, count + 1));  // The sum may wrap around.
}

void Level::append_pointer(std::uint64_t position, std::uint64_t copies) {
  check_pointer(position);
  make_room_for_segments(std::max(copies, pointers_.size() - 1 + copies));
  for (; copies > 0; --copies) pointers_.push_back(position);
}

void Level::check_next_index(std::uint64_t index) const {
  check_index(index);
  const std::size_t count = indices_.size();
  if (count > pointers_[pointers_.size() - 1] && index <= indices_[count - 1]) {
    refuse("the index {} is out of order: its segment already holds {}", index,
           indices_[count - 1]);
  }
}

void Level::append_index(std::uint64_t index) {
  check_next_index(index);
  indices_.push_back(index);
}

void Level::append_indices(const IndexArray& source, std::size_t begin, std::size_t end) {
  if (begin >= end) return;
  source.visit([&](const auto& all) {
    const auto run = std::span(all).subspan(begin, end - begin);
    if (std::ranges::adjacent_find(run, std::greater_equal()) != run.end()) {
      refuse("the indices are out of order: they must rise within a segment");
    }
    check_next_index(run.front());
    check_index(run.back());
    indices_.visit([&](auto& own) { own.insert(own.end(), run.begin(), run.end()); });
  });
}

}  // namespace kiln::sparse
