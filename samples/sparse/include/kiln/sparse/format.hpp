#pragma once

#include <kiln/sparse/arrays.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace kiln::sparse {

enum class LevelType {
  dense,       ///< Every index is present, so none is stored.
  compressed,  ///< The indices that are present are stored, in one segment for each parent.
};

/// How a tensor is stored. Its entries form a tree, with one level for each dimension.
struct Format {
  std::vector<LevelType> levels;   ///< Outermost first.
  std::vector<std::size_t> order;  ///< The dimension that each level stores.
  Width pointer_width = Width::u32;
  Width index_width = Width::u32;
  ValueType value_type = ValueType::f64;

  /// Takes `dense` and `csf` for any rank; `csr`, `csc`, `dcsr` and `dcsc` for matrices; or a
  /// letter for each level and optionally the order, as in `dc` and `cdc:2,0,1`. Throws
  /// `ErrorCode::invalid_argument` for anything else.
  static Format parse(std::string_view name, std::size_t rank = 2);

  [[nodiscard]] std::size_t rank() const { return levels.size(); }
  /// The levels and their order, as `parse` takes them.
  [[nodiscard]] std::string name() const;

  friend bool operator==(const Format&, const Format&) = default;
};

/// 0, 1, ..., `rank` - 1: row-major order.
std::vector<std::size_t> natural_order(std::size_t rank);

/// Throws `ErrorCode::invalid_argument` unless `order` names each of `rank` dimensions once.
void check_order(std::span<const std::size_t> order, std::size_t rank);

}  // namespace kiln::sparse
