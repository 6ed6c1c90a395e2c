#include "random_tensors.hpp"

#include <algorithm>

namespace kiln::sparse::test {

Value Random::value(ValueType type) {
  const auto part = [this] { return (static_cast<double>(below(17)) - 8) / 4; };
  return {part(), is_complex(type) ? part() : 0};
}

ValueArray Random::values(ValueType type, std::size_t count) {
  ValueArray array(type);
  while (count-- > 0) array.push_back(value(type));
  return array;
}

Coordinates Random::tensor(const Sizes& sizes, ValueType type, std::size_t entries) {
  Coordinates coordinates(sizes, type);
  if (std::ranges::count(sizes, 0U) > 0) return coordinates;
  Sizes indices(sizes.size());
  while (entries-- > 0) {
    for (std::size_t at = 0; at < sizes.size(); ++at) indices[at] = below(sizes[at]);
    coordinates.add(indices, value(type));
  }
  return coordinates;
}

std::vector<Format> all_formats(std::size_t rank) {
  std::vector<Format> formats;
  std::vector<std::size_t> order = natural_order(rank);
  do {
    for (unsigned compressed = 0; compressed < 1U << rank; ++compressed) {
      Format& format = formats.emplace_back(Format{.order = order});
      for (std::size_t level = 0; level < rank; ++level) {
        format.levels.push_back(static_cast<LevelType>(compressed >> level & 1));
      }
    }
  } while (std::next_permutation(order.begin(), order.end()));
  return formats;
}

Format format_of(std::string_view name, ValueType type, Width pointers, Width indices,
                 std::size_t rank) {
  const Format levels = Format::parse(name, rank);
  return {levels.levels, levels.order, pointers, indices, type};
}

Entries nonzeros(const Coordinates& coordinates) {
  Entries entries;
  Sizes indices(coordinates.rank());
  for (std::size_t entry = 0; entry < coordinates.entries(); ++entry) {
    for (std::size_t at = 0; at < indices.size(); ++at)
      indices[at] = coordinates.indices(at)[entry];
    entries[indices] += coordinates.values()[entry];
  }
  std::erase_if(entries, [](const auto& entry) { return entry.second == Value(); });
  return entries;
}

Sizes to_vector(const IndexArray& array) {
  return array.visit([](const auto& elements) { return Sizes(elements.begin(), elements.end()); });
}

}  // namespace kiln::sparse::test
