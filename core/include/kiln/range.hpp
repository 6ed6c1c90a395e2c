#pragma once

#include <array>
#include <concepts>
#include <cstdint>

namespace kiln {

/// A count of work-items, from any integer type. A launch refuses a negative one.
struct Extent {
  template <std::integral Integer>
  constexpr Extent(Integer count) : value(static_cast<std::uint64_t>(count)) {}  // NOLINT
  std::uint64_t value;
};

using Size3 = std::array<std::uint64_t, 3>;

/// The work-items of a launch: `n`, `{x, y}` or `{x, y, z}`. Exactly that many run.
///
/// Without `group`, Kiln takes the size that the kernel requires, or else a good one that divides
/// the range.
class Range {
 public:
  template <std::integral Integer>
  constexpr Range(Integer x) : global_{Extent(x).value, 1, 1}, dimensions_(1) {}
  constexpr Range(Extent x, Extent y) : global_{x.value, y.value, 1}, dimensions_(2) {}
  constexpr Range(Extent x, Extent y, Extent z)
      : global_{x.value, y.value, z.value}, dimensions_(3) {}

  /// Work-items in a group. Must divide the range, unless that came from `at_least`.
  constexpr Range& group(Extent x, Extent y = 1, Extent z = 1) {
    group_ = {x.value, y.value, z.value};
    has_group_ = true;
    return *this;
  }
  /// Added to each global ID. OpenCL C only.
  constexpr Range& offset(Extent x, Extent y = 0, Extent z = 0) {
    offset_ = {x.value, y.value, z.value};
    return *this;
  }
  /// Bytes for a CUDA C++ kernel's `extern __shared__` array. OpenCL C kernels take `kiln::local`
  /// arguments instead.
  constexpr Range& local_memory(std::uint64_t bytes) {
    local_memory_ = bytes;
    return *this;
  }
  /// See `at_least`.
  constexpr Range& round_up() {
    rounds_up_ = true;
    return *this;
  }

  [[nodiscard]] constexpr std::uint32_t dimensions() const { return dimensions_; }
  [[nodiscard]] constexpr const Size3& global_size() const { return global_; }
  [[nodiscard]] constexpr bool has_group() const { return has_group_; }
  [[nodiscard]] constexpr const Size3& group_size() const { return group_; }
  [[nodiscard]] constexpr const Size3& global_offset() const { return offset_; }
  [[nodiscard]] constexpr std::uint64_t local_memory_bytes() const { return local_memory_; }
  [[nodiscard]] constexpr bool rounds_up() const { return rounds_up_; }

 private:
  Size3 global_;
  Size3 group_{1, 1, 1};
  Size3 offset_{};
  std::uint64_t local_memory_ = 0;
  std::uint32_t dimensions_;
  bool has_group_ = false;
  bool rounds_up_ = false;
};

/// A range that Kiln rounds up to whole groups of a fast size, for kernels that check their bounds.
constexpr Range at_least(Extent x) { return Range(x.value).round_up(); }
constexpr Range at_least(Extent x, Extent y) { return Range(x, y).round_up(); }
constexpr Range at_least(Extent x, Extent y, Extent z) { return Range(x, y, z).round_up(); }

}  // namespace kiln
