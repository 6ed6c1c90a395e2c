#pragma once

#include <kiln/sparse/device_tensor.hpp>

// The plan for a product, made once from the fibers' lengths. The structs mirror kernels/tensor.h.
namespace kiln::sparse {

/// How many sums on one storey of a tile's pyramid make one on the next; see kernels/gather.cl.
inline constexpr std::uint32_t fan_in = 8;
/// A short index names one of four windows in its top two bits, and a place there in the rest.
inline constexpr std::uint32_t window_bits = 14;

/// The work of one group: a run of whole fibers, or a piece of a fiber that is too long for one.
struct Tile {
  static constexpr std::uint32_t has_short_indices = 1;
  static constexpr std::uint32_t is_piece = 2;
  /// The flags from this bit up count the storeys that the longest fiber needs.
  static constexpr std::uint32_t depth_shift = 2;

  /// An index is its short index plus the element here that the top two bits choose.
  std::array<std::uint32_t, 4> windows{};
  std::uint64_t first_entry = 0;
  std::uint64_t first_fiber = 0;
  std::uint16_t entries = 0;
  std::uint16_t fibers = 0;
  std::uint32_t highest_index = 0;  ///< Set only with short indices.
  std::uint32_t piece = 0;          ///< Where a piece leaves its sum.
  std::uint32_t flags = 0;
};

struct LongFiber {
  std::uint64_t fiber;
  std::uint32_t first_piece;
  std::uint32_t pieces;
};

struct Plan {
  std::vector<Tile> tiles;
  std::vector<LongFiber> long_fibers;
  std::uint32_t pieces = 0;
  /// A product is bound by the bytes it reads. The indices in a tile of a banded or mesh matrix
  /// cluster in a few windows, and 16 bits then do for each. Empty if that holds for few tiles.
  std::vector<std::uint16_t> short_indices;
  bool needs_full_indices = true;
};

Plan make_plan(const Tensor& tensor, const TileShape& shape);

}  // namespace kiln::sparse
