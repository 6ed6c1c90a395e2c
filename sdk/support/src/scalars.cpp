#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <kiln/error.hpp>
#include <kiln/support/scalars.hpp>
#include <limits>

namespace kiln::support {
namespace {

static_assert(std::numeric_limits<Number>::digits >= 64);

constexpr int half_sign = 0x8000;
constexpr int half_infinity = 0x7c00;
constexpr int half_nan = 0x7e00;
constexpr int half_fraction_bits = 10;
constexpr int half_least_exponent = -14;

Number from_half(Half half) {
  const int magnitude = half.bits & ~half_sign;
  Number value = std::numeric_limits<Number>::quiet_NaN();
  if (magnitude == half_infinity) {
    value = std::numeric_limits<Number>::infinity();
  } else if (magnitude < half_infinity) {
    const int binade = std::max((magnitude >> half_fraction_bits) - 1, 0);
    value = std::ldexp(Number(magnitude - (binade << half_fraction_bits)),
                       binade + half_least_exponent - half_fraction_bits);
  }
  return (half.bits & half_sign) != 0 ? -value : value;
}

/// Rounds to nearest, ties to even. A carry out of the fraction raises the exponent, as it should.
Half to_half(Number value) {
  const Number size = std::fabs(value);
  int magnitude = std::isnan(size) ? half_nan : half_infinity;
  if (size < 65536) {
    const int exponent = std::max(std::ilogb(size), half_least_exponent);
    magnitude = ((exponent - half_least_exponent) << half_fraction_bits) +
                static_cast<int>(std::rint(std::ldexp(size, half_fraction_bits - exponent)));
  }
  return {static_cast<std::uint16_t>(magnitude | (std::signbit(value) ? half_sign : 0))};
}

/// Calls `action` with a zero of the host type that has the format `scalar`.
template <class Action>
auto with_host_type(Scalar scalar, const Action& action) {
  // clang-format off
  switch (scalar) {
    case Scalar::i8:  return action(std::int8_t{});
    case Scalar::u8:  return action(std::uint8_t{});
    case Scalar::i16: return action(std::int16_t{});
    case Scalar::u16: return action(std::uint16_t{});
    case Scalar::i32: return action(std::int32_t{});
    case Scalar::u32: return action(std::uint32_t{});
    case Scalar::i64: return action(std::int64_t{});
    case Scalar::u64: return action(std::uint64_t{});
    case Scalar::f16: return action(Half{});
    case Scalar::f32: return action(float{});
    case Scalar::f64: return action(double{});
    case Scalar::none: break;
  }
  // clang-format on
  throw Error(ErrorCode::invalid_argument, "the type is not a number");
}

Number widen(Half value) { return from_half(value); }
Number widen(auto value) { return static_cast<Number>(value); }

/// False if `T` cannot hold `value`.
template <class T>
bool narrow(Number value, T& result) {
  if constexpr (std::is_integral_v<T>) {
    using Limits = std::numeric_limits<T>;
    if (!(value >= Limits::min() && value <= Limits::max())) return false;
    result = static_cast<T>(value);
    return result == value;
  } else {
    if constexpr (std::is_same_v<T, Half>) {
      result = to_half(value);
    } else {
      result = static_cast<T>(value);
    }
    return std::isinf(widen(result)) == std::isinf(value);
  }
}

}  // namespace

Number load_scalar(Scalar scalar, const std::byte* from) {
  return with_host_type(scalar, [from](auto stored) {
    std::memcpy(&stored, from, sizeof stored);
    return widen(stored);
  });
}

void store_scalar(Scalar scalar, Number value, std::byte* to) {
  with_host_type(scalar, [&](auto stored) {
    if (!narrow(value, stored)) {
      throw Error(ErrorCode::invalid_argument,
                  fmt::format("{} does not fit the type {}", static_cast<double>(value),
                              info(scalar).name));
    }
    std::memcpy(to, &stored, sizeof stored);
  });
}

std::string format_scalar(Scalar scalar, Number value) {
  if (std::isnan(value)) return "nan";
  if (scalar == Scalar::f64) return fmt::format("{}", static_cast<double>(value));
  if (is_floating(scalar)) return fmt::format("{}", static_cast<float>(value));
  return value < 0 ? std::to_string(static_cast<std::int64_t>(value))
                   : std::to_string(static_cast<std::uint64_t>(value));
}

}  // namespace kiln::support
