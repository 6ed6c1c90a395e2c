#pragma once

#include <kiln/sparse.hpp>
#include <map>
#include <random>

#include "test_support.hpp"

namespace kiln::sparse::test {

using namespace kiln::test;

using Sizes = std::vector<std::uint64_t>;
/// A tensor in the plainest form, to compare against.
using Entries = std::map<Sizes, Value>;

/// Values are small multiples of a quarter, so sums and products are exact in any order.
class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  std::uint64_t below(std::uint64_t limit) { return engine_() % limit; }
  Value value(ValueType type);
  ValueArray values(ValueType type, std::size_t count);
  /// In no order, and with duplicates if the sizes are small.
  Coordinates tensor(const Sizes& sizes, ValueType type, std::size_t entries);

 private:
  std::mt19937_64 engine_;
};

inline constexpr std::array all_widths{Width::u8, Width::u16, Width::u32, Width::u64};
inline constexpr std::array all_types{ValueType::f32, ValueType::f64, ValueType::complex_f32,
                                      ValueType::complex_f64};

/// Every choice of level types in every order.
std::vector<Format> all_formats(std::size_t rank);

Format format_of(std::string_view name, ValueType type, Width pointers = Width::u32,
                 Width indices = Width::u32, std::size_t rank = 2);

/// With duplicates summed and zeros left out.
Entries nonzeros(const Coordinates& coordinates);

Sizes to_vector(const IndexArray& array);

}  // namespace kiln::sparse::test
