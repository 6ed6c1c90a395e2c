#pragma once

#include <complex>
#include <cstdint>
#include <kiln/type.hpp>
#include <span>
#include <string_view>
#include <variant>
#include <vector>

// Arrays whose element type is chosen at run time, so that one `Tensor` class serves every width
// and value type. They are plain values, as thread-safe as a `std::vector`.
namespace kiln::sparse {

/// The size of a stored pointer or index.
enum class Width { u8, u16, u32, u64 };

constexpr unsigned bits(Width width) { return 8U << static_cast<unsigned>(width); }
constexpr std::uint64_t largest(Width width) { return ~std::uint64_t{0} >> (64 - bits(width)); }
/// The narrowest width, from `least` up, that holds `number`.
constexpr Width width_for(std::uint64_t number, Width least = Width::u8) {
  while (number > largest(least)) least = static_cast<Width>(static_cast<int>(least) + 1);
  return least;
}

enum class ValueType { f32, f64, complex_f32, complex_f64 };

constexpr bool is_complex(ValueType type) { return type >= ValueType::complex_f32; }
constexpr bool is_double(ValueType type) {
  return type == ValueType::f64 || type == ValueType::complex_f64;
}
constexpr ValueType complex_of(ValueType type) {
  return is_double(type) ? ValueType::complex_f64 : ValueType::complex_f32;
}
/// The element type of a device buffer of such values.
constexpr Type device_type(ValueType type) {
  return Type::of(is_double(type) ? Scalar::f64 : Scalar::f32, is_complex(type) ? 2 : 1);
}
/// `float`, `double`, `complex float` or `complex double`.
std::string_view to_string(ValueType type);

/// How single values enter and leave the library. It holds every `ValueType` exactly.
using Value = std::complex<double>;

/// Throws `ErrorCode::out_of_memory` if this machine's memory cannot hold such an array.
void require_memory(std::uint64_t count, std::size_t element_size);

/// A vector of any one of `Elements`.
template <class... Elements>
class VariantArray {
 public:
  /// Calls `action` with the `std::vector` itself. Loops that must be fast go inside it.
  template <class Action>
  auto visit(Action&& action) const {
    return std::visit(action, elements_);
  }
  template <class Action>
  auto visit(Action&& action) {
    return std::visit(action, elements_);
  }

  /// Throws `std::bad_variant_access` unless the elements are of that type.
  template <class Element>
  [[nodiscard]] std::span<const Element> as() const {
    return std::get<std::vector<Element>>(elements_);
  }

  [[nodiscard]] std::size_t size() const {
    return visit([](const auto& elements) { return elements.size(); });
  }
  [[nodiscard]] std::span<const std::byte> bytes() const {
    return visit([](const auto& elements) { return std::as_bytes(std::span(elements)); });
  }
  [[nodiscard]] std::span<std::byte> writable_bytes() {
    return visit([](auto& elements) { return std::as_writable_bytes(std::span(elements)); });
  }

  /// After this, growing to `count` elements cannot fail. Takes amortised constant time.
  void make_room(std::uint64_t count) {
    if (count > visit([](const auto& elements) { return elements.capacity(); })) grow(count);
  }
  /// New elements are zero.
  void resize(std::uint64_t count);

  friend bool operator==(const VariantArray&, const VariantArray&) = default;

 protected:
  explicit VariantArray(std::size_t alternative);
  [[nodiscard]] std::size_t alternative() const { return elements_.index(); }

 private:
  void grow(std::uint64_t count);

  std::variant<std::vector<Elements>...> elements_;
};

/// Unsigned integers of one width. The caller checks that what it stores fits.
class IndexArray : public VariantArray<std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t> {
 public:
  explicit IndexArray(Width width) : VariantArray(static_cast<std::size_t>(width)) {}

  [[nodiscard]] Width width() const { return static_cast<Width>(alternative()); }
  std::uint64_t operator[](std::size_t at) const {
    return visit([at](const auto& elements) -> std::uint64_t { return elements[at]; });
  }
  void push_back(std::uint64_t number) {
    visit([number](auto& elements) { elements.push_back(number); });
  }
};

/// Numbers of one `ValueType`.
class ValueArray : public VariantArray<float, double, std::complex<float>, std::complex<double>> {
 public:
  /// `count` zeros.
  explicit ValueArray(ValueType type, std::uint64_t count = 0);
  /// Throws as `check` does.
  ValueArray(ValueType type, std::span<const Value> values);

  [[nodiscard]] ValueType type() const { return static_cast<ValueType>(alternative()); }
  Value operator[](std::size_t at) const {
    return visit([at](const auto& elements) { return Value(elements[at]); });
  }

  /// Throws `ErrorCode::invalid_argument` if more than rounding would be lost by storing `value`:
  /// an imaginary part in a real array, or a finite number beyond a float's range.
  void check(Value value) const {
    const bool surely_fits = value.imag() == 0 && std::abs(value.real()) < 1e38;
    if (!surely_fits) check_parts(value.real(), value.imag());
  }
  /// Both check the value first.
  void set(std::size_t at, Value value) {
    check(value);
    visit([&]<class T>(std::vector<T>& elements) { elements[at] = rounded<T>(value); });
  }
  void push_back(Value value) {
    check(value);
    visit([&]<class T>(std::vector<T>& elements) { elements.push_back(rounded<T>(value)); });
  }

 private:
  template <class T>
  static T rounded(Value value) {
    if constexpr (std::is_floating_point_v<T>) {
      return static_cast<T>(value.real());
    } else {
      return T(value.real(), value.imag());
    }
  }

  void check_parts(double real, double imaginary) const;
};

}  // namespace kiln::sparse
