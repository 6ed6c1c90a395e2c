#pragma once

#include <complex>
#include <kiln/argument.hpp>

namespace kiln::blas {

/// A scalar of one of the four element types. With it, the routines need not be templates.
class Number {
 public:
  Number(Type type, std::complex<double> value) : type_(type), wide_(value), narrow_(value) {}

  [[nodiscard]] bool is(double value) const { return wide_ == value; }

  /// Borrows this number. A real one is the first half of a complex one.
  [[nodiscard]] Argument argument() const {
    const auto bytes = type_.scalar == Scalar::f32 ? std::as_bytes(std::span(&narrow_, 1))
                                                   : std::as_bytes(std::span(&wide_, 1));
    return Argument::bytes(bytes.first(type_.size), type_);
  }

 private:
  Type type_;
  std::complex<double> wide_;
  std::complex<float> narrow_;
};

}  // namespace kiln::blas
