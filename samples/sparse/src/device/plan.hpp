#pragma once

#include "device/device_arrays.hpp"

// The plan for a product, which kernels/plan.cl makes once. kernels/tile.h describes its parts.
namespace kiln::sparse {

/// The sizes of the kernels' `Tile` and `LongFiber`.
inline constexpr std::size_t tile_bytes = 48;
inline constexpr std::size_t long_fiber_bytes = 16;

struct Plan {
  RawBuffer tiles;
  RawBuffer long_fibers;
  std::uint32_t pieces = 0;
  RawBuffer codes;  ///< The short or packed indices, if any.
  bool short_indices = false;
  bool needs_full_indices = true;
  ScatteredReads reads = ScatteredReads::plain;
  Seconds time{};
};

/// Whether indices of 32 bits or more are stored for a dimension of at most `size`.
inline bool may_shrink_indices(const DeviceArrays& arrays, std::uint64_t size) {
  return arrays.format.levels.back() == LevelType::compressed &&
         arrays.format.index_width >= Width::u32 && arrays.fiber_size() <= size;
}

inline std::uint32_t fiber_weight(const TileShape& shape) {
  return (shape.item_entries - 1) / shape.item_fibers + 1;
}

/// Blocks. `reads` is the most to use if the indices turn out to be scattered.
Plan make_plan(const Device& device, const DeviceArrays& arrays, const TileShape& shape,
               ScatteredReads reads);

}  // namespace kiln::sparse
