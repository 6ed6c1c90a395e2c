#include "device/tiles.hpp"

#include <algorithm>

#include "parallel.hpp"

namespace kiln::sparse {
namespace {

std::uint32_t depth_flags(std::uint64_t longest_fiber) {
  constexpr std::uint64_t longest_run = 32;  // What one work-item adds up in good time.
  const std::uint32_t depth = longest_fiber <= longest_run            ? 0
                              : longest_fiber <= longest_run * fan_in ? 1
                                                                      : 2;
  return depth << Tile::depth_shift;
}

void add_pieces(Plan& plan, std::uint64_t fiber, std::uint64_t begin, std::uint64_t end,
                const TileShape& shape) {
  const std::uint32_t first_piece = plan.pieces;
  for (; begin < end; begin += shape.entries()) {
    const auto entries = std::uint16_t(std::min<std::uint64_t>(end - begin, shape.entries()));
    plan.tiles.push_back({.first_entry = begin,
                          .first_fiber = fiber,
                          .entries = entries,
                          .fibers = 1,
                          .piece = plan.pieces++,
                          .flags = Tile::is_piece | depth_flags(entries)});
  }
  plan.long_fibers.push_back({fiber, first_piece, plan.pieces - first_piece});
}

/// As many fibers from `first` on as fit in a tile, which may be none.
Tile fill_tile(const Level& level, std::uint64_t first, std::uint64_t fibers,
               const TileShape& shape) {
  Tile tile{.first_entry = level.begin(first), .first_fiber = first};
  std::uint64_t longest = 0;
  for (; tile.fibers < shape.fibers() && first + tile.fibers < fibers; ++tile.fibers) {
    const std::uint64_t entries = level.begin(first + tile.fibers + 1) - tile.first_entry;
    if (entries > shape.entries()) break;
    longest = std::max(longest, entries - tile.entries);
    tile.entries = static_cast<std::uint16_t>(entries);
  }
  tile.flags = depth_flags(longest);
  return tile;
}

/// Covers `indices` with four windows, each starting at the lowest index that is still uncovered.
template <class Index>
bool find_windows(std::span<const Index> indices, std::array<std::uint32_t, 4>& starts) {
  constexpr std::uint64_t none = largest(Width::u32);
  const auto lowest_from = [&](std::uint64_t floor) {
    // An index below the floor wraps around to a huge distance.
    std::uint64_t distance = none;
    for (const Index index : indices) distance = std::min(distance, index - floor);
    return std::min(floor + distance, none);
  };
  starts.fill(none);
  std::uint64_t lowest = lowest_from(0);
  for (std::size_t window = 0; window < starts.size() && lowest != none; ++window) {
    starts[window] = static_cast<std::uint32_t>(lowest);
    lowest = lowest_from(lowest + (1U << window_bits));
  }
  return lowest == none;
}

template <class Index>
void shorten(Tile& tile, std::span<const Index> indices, std::uint16_t* short_indices) {
  std::array<std::uint32_t, 4> starts{};
  if (!find_windows(indices, starts)) return;
  tile.flags |= Tile::has_short_indices;
  if (!indices.empty()) tile.highest_index = static_cast<std::uint32_t>(std::ranges::max(indices));
  for (std::uint32_t window = 0; window < starts.size(); ++window) {
    tile.windows[window] = starts[window] - (window << window_bits);
  }
  for (const Index index : indices) {
    const int window = int(index >= starts[1]) + int(index >= starts[2]) + int(index >= starts[3]);
    *short_indices++ = static_cast<std::uint16_t>(index - tile.windows[window]);
  }
}

void add_short_indices(Plan& plan, const IndexArray& indices) {
  plan.short_indices.resize(indices.size());
  in_parallel(plan.tiles.size(), indices.size(), [&](std::uint64_t begin, std::uint64_t end) {
    for (Tile& tile : std::span(plan.tiles).subspan(begin, end - begin)) {
      indices.visit([&](const auto& all) {
        shorten(tile, std::span(all).subspan(tile.first_entry, tile.entries),
                plan.short_indices.data() + tile.first_entry);
      });
    }
  });

  std::uint64_t shortened = 0;
  for (const Tile& tile : plan.tiles) {
    if ((tile.flags & Tile::has_short_indices) != 0) shortened += tile.entries;
  }
  plan.needs_full_indices = shortened < indices.size();
  if (2 * shortened < indices.size()) plan.short_indices = std::vector<std::uint16_t>();
}

}  // namespace

Plan make_plan(const Tensor& tensor, const TileShape& shape) {
  Plan plan;
  if (tensor.values().size() == 0) return plan;
  const Level& level = tensor.levels().back();
  const std::uint64_t fibers = tensor.positions(tensor.rank() - 1);
  for (std::uint64_t fiber = 0; fiber < fibers;) {
    if (const Tile tile = fill_tile(level, fiber, fibers, shape); tile.fibers > 0) {
      plan.tiles.push_back(tile);
      fiber += tile.fibers;
    } else {
      add_pieces(plan, fiber, level.begin(fiber), level.begin(fiber + 1), shape);
      ++fiber;
    }
  }
  if (!level.is_dense() && level.indices().width() >= Width::u32 &&
      level.size() < largest(Width::u32)) {
    add_short_indices(plan, level.indices());
  }
  return plan;
}

}  // namespace kiln::sparse
