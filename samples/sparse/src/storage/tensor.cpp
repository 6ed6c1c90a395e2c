#include <algorithm>
#include <kiln/error.hpp>
#include <kiln/sparse/tensor.hpp>

#include "errors.hpp"

namespace kiln::sparse {
namespace {

std::uint64_t dense_positions(std::uint64_t parents, std::uint64_t size) {
  std::uint64_t positions = 0;
  if (!__builtin_mul_overflow(parents, size, &positions)) return positions;
  throw Error(ErrorCode::out_of_memory,
              fmt::format("a dense level of {} x {} positions is too large for any memory; use "
                          "compressed levels (dcsr, csf)",
                          parents, size));
}

/// Ends the open segment, and adds empty ones until there are `count`.
void close_segments(Level& level, std::uint64_t count) {
  const std::uint64_t closed = level.pointers().size() - 1;
  if (count > closed) level.append_pointer(level.indices().size(), count - closed);
}

}  // namespace

Tensor::Tensor(std::vector<std::uint64_t> sizes, Format format)
    : sizes_(std::move(sizes)),
      format_(std::move(format)),
      values_(format_.value_type),
      path_(rank()) {
  if (format_.rank() != rank()) {
    refuse("the format has {} levels, but the tensor has rank {}", format_.rank(), rank());
  }
  check_order(format_.order, rank());
  levels_.reserve(rank());
  for (std::size_t depth = 0; depth < rank(); ++depth) {
    levels_.emplace_back(format_.levels[depth], sizes_[format_.order[depth]], format_.pointer_width,
                         format_.index_width);
  }
  make_room_below(0, 1);
}

Tensor::Tensor(Coordinates coordinates, Format format)
    : Tensor(coordinates.sizes(), std::move(format)) {
  coordinates.sort_and_sum(format_.order);
  const std::size_t entries = coordinates.entries();
  values_.make_room(entries);
  // Entries that differ only in a compressed last level form a fiber, which is copied in one go.
  const bool copies_fibers =
      rank() > 0 && !levels_.back().is_dense() && coordinates.values().type() == values_.type();
  if (copies_fibers) levels_.back().make_room_for_indices(entries);
  const std::vector<std::uint8_t> starts =
      coordinates.run_starts(std::span(format_.order).first(rank() - (copies_fibers ? 1 : 0)));

  std::vector<std::uint64_t> indices(rank());
  for (std::size_t first = 0, end = 1; first < entries; first = end++) {
    for (std::size_t dimension = 0; dimension < rank(); ++dimension) {
      indices[dimension] = coordinates.indices(dimension)[first];
    }
    insert(indices, coordinates.values()[first]);
    while (end < entries && starts[end] == 0) ++end;
    if (end > first + 1) extend_fiber(coordinates, first + 1, end);
  }
  finish();
}

void Tensor::extend_fiber(const Coordinates& coordinates, std::size_t begin, std::size_t end) {
  levels_.back().append_indices(coordinates.indices(format_.order.back()), begin, end);
  values_.visit([&]<class T>(std::vector<T>& values) {
    const std::span<const T> source = coordinates.values().as<T>();
    values.insert(values.end(), source.begin() + begin, source.begin() + end);
  });
}

// All that can fail comes before the first change.
void Tensor::insert(Indices indices, Value value) {
  if (finished_) refuse("the tensor is finished and takes no more entries");
  check_indices(indices, sizes_);
  values_.check(value);
  const std::size_t first_level = first_new_level(indices);
  prepare_path(indices, first_level);

  append_path(indices, first_level);
  const std::uint64_t position = rank() == 0 ? 0 : path_.back().position;
  if (position > values_.size()) values_.resize(position);
  values_.push_back(value);
}

/// The level at which the entry's path leaves the last entry's.
std::size_t Tensor::first_new_level(Indices indices) const {
  if (values_.size() == 0) return 0;
  for (std::size_t depth = 0; depth < rank(); ++depth) {
    const std::uint64_t index = indices[format_.order[depth]];
    if (index > path_[depth].index) return depth;
    if (index < path_[depth].index) break;
  }
  std::vector<std::uint64_t> last(rank());
  for (std::size_t depth = 0; depth < rank(); ++depth) {
    last[format_.order[depth]] = path_[depth].index;
  }
  refuse(
      "the entry {} is out of order after {}: entries must rise by the dimensions {}; build from "
      "Coordinates to have them sorted and duplicates summed",
      describe(indices), describe(last), describe(format_.order));
}

/// Checks that the path's new nodes fit their types, and finds memory for them.
void Tensor::prepare_path(Indices indices, std::size_t first_level) {
  for (std::size_t depth = first_level; depth < rank(); ++depth) {
    Level& level = levels_[depth];
    if (level.is_dense()) continue;
    const std::uint64_t positions = level.indices().size() + 1;
    level.check_index(indices[format_.order[depth]]);
    level.check_pointer(positions);
    level.make_room_for_indices(positions);
    make_room_below(depth + 1, positions);
  }
}

/// Dense levels multiply the positions, until a compressed level or the values must store them.
void Tensor::make_room_below(std::size_t depth, std::uint64_t parents) {
  for (; depth < rank(); ++depth) {
    if (!levels_[depth].is_dense()) return levels_[depth].make_room_for_segments(parents);
    parents = dense_positions(parents, levels_[depth].size());
  }
  values_.make_room(parents);
}

void Tensor::append_path(Indices indices, std::size_t first_level) {
  for (std::size_t depth = first_level; depth < rank(); ++depth) {
    Level& level = levels_[depth];
    const std::uint64_t parent = depth == 0 ? 0 : path_[depth - 1].position;
    const std::uint64_t index = indices[format_.order[depth]];
    if (level.is_dense()) {
      path_[depth] = {index, level.begin(parent) + index};
    } else {
      close_segments(level, parent);
      path_[depth] = {index, level.indices().size()};
      level.append_index(index);
    }
  }
}

void Tensor::finish() {
  std::uint64_t parents = 1;
  for (Level& level : levels_) {
    if (!level.is_dense()) close_segments(level, parents);
    parents = level.begin(parents);
  }
  values_.resize(parents);
  finished_ = true;
}

void Tensor::require_finished() const {
  if (!finished_) refuse("the tensor is still being built; call finish() after the last insert()");
}

std::uint64_t Tensor::bytes() const {
  std::uint64_t total = values_.bytes().size();
  for (const Level& level : levels_) {
    total += level.pointers().bytes().size() + level.indices().bytes().size();
  }
  return total;
}

std::uint64_t Tensor::positions(std::size_t depth) const {
  require_finished();
  if (depth > rank()) refuse("a tensor of rank {} has no depth {}", rank(), depth);
  std::uint64_t count = 1;
  for (const Level& level : std::span(levels_).first(depth)) count = level.begin(count);
  return count;
}

Value Tensor::at(Indices indices) const {
  require_finished();
  check_indices(indices, sizes_);
  std::uint64_t position = 0;
  for (std::size_t depth = 0; depth < rank(); ++depth) {
    const Level& level = levels_[depth];
    const std::uint64_t index = indices[format_.order[depth]];
    const std::uint64_t begin = level.begin(position);
    if (level.is_dense()) {
      position = begin + index;
      continue;
    }
    const std::uint64_t end = level.begin(position + 1);
    position = level.indices().visit([&](const auto& all) -> std::uint64_t {
      return std::lower_bound(all.begin() + begin, all.begin() + end, index) - all.begin();
    });
    if (position == end || level.index_at(position) != index) return 0;
  }
  return values_[position];
}

void Tensor::for_each_entry(const std::function<void(Indices, Value)>& visit) const {
  require_finished();
  if (values_.size() == 0) return;
  const bool zeros_fill_gaps = rank() == 0 || levels_.back().is_dense();
  std::vector<std::uint64_t> indices(rank());
  const auto descend = [&](const auto& self, std::size_t depth, std::uint64_t parent) -> void {
    if (depth == rank()) {
      if (!zeros_fill_gaps || values_[parent] != Value()) visit(indices, values_[parent]);
      return;
    }
    const Level& level = levels_[depth];
    const std::uint64_t end = level.begin(parent + 1);
    for (std::uint64_t position = level.begin(parent); position < end; ++position) {
      indices[format_.order[depth]] = level.index_at(position);
      self(self, depth + 1, position);
    }
  };
  descend(descend, 0, 0);
}

Coordinates Tensor::to_coordinates() const {
  Coordinates coordinates(sizes_, format_.value_type);
  for_each_entry([&](Indices indices, Value value) { coordinates.add(indices, value); });
  return coordinates;
}

Tensor Tensor::convert(Format format) const { return {to_coordinates(), std::move(format)}; }

}  // namespace kiln::sparse
