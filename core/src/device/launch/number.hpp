#pragma once

#include <cmath>
#include <cstring>
#include <kiln/type.hpp>
#include <limits>
#include <optional>

// Numbers whose format is known only at run time.
namespace kiln::detail {

/// Holds every value of every `Scalar` exactly.
using AnyNumber = long double;
static_assert(std::numeric_limits<AnyNumber>::digits >= 64);

/// Calls `use` with a value of the C++ type behind `scalar`.
template <class Use>
auto with_scalar(Scalar scalar, const Use& use) {
  switch (scalar) {  // NOLINTBEGIN(bugprone-branch-clone): the branches differ in type.
    case Scalar::i8:
      return use(std::int8_t{});
    case Scalar::u8:
      return use(std::uint8_t{});
    case Scalar::i16:
      return use(std::int16_t{});
    case Scalar::u16:
      return use(std::uint16_t{});
    case Scalar::i32:
      return use(std::int32_t{});
    case Scalar::u32:
      return use(std::uint32_t{});
    case Scalar::i64:
      return use(std::int64_t{});
    case Scalar::u64:
      return use(std::uint64_t{});
    case Scalar::f16:
      return use(_Float16{});
    case Scalar::f32:
      return use(float{});
    default:
      return use(double{});
  }  // NOLINTEND(bugprone-branch-clone)
}

inline AnyNumber read_number(Scalar scalar, const void* bytes) {
  return with_scalar(scalar, [&](auto value) {
    std::memcpy(&value, bytes, sizeof value);
    return static_cast<AnyNumber>(value);
  });
}

/// The bits of `number` as a `scalar`; empty if that would lose anything.
inline std::optional<std::uint64_t> exact_bits(AnyNumber number, Scalar scalar) {
  return with_scalar(scalar, [&]<class T>(T value) -> std::optional<std::uint64_t> {
    if constexpr (std::is_integral_v<T>) {
      using Limits = std::numeric_limits<T>;
      if (!(number >= Limits::min() && number <= Limits::max())) return std::nullopt;
    }
    value = static_cast<T>(number);
    if (static_cast<AnyNumber>(value) != number && !std::isnan(number)) return std::nullopt;
    std::uint64_t bits = 0;
    std::memcpy(&bits, &value, sizeof value);
    return bits;
  });
}

}  // namespace kiln::detail
