#include <kiln/vectors.hpp>

#include "c_api/convert.hpp"

using namespace kiln::c_api;

namespace kiln::c_api {

static_assert(static_cast<int>(Scalar::i8) == KILN_I8 && static_cast<int>(Scalar::f64) == KILN_F64);

Type scalar_type(kiln_type type) {
  const Scalar scalar = enum_from_c(type, Scalar::f64, "kiln_type");
  return scalar == Scalar::none ? Type{} : Type::of(scalar);
}

Type type_from_c(const kiln_type_info* type) {
  const Type number = scalar_type(KILN_REQUIRED(type)->scalar);
  const Type whole{number.scalar, type->lanes, type->size};
  const bool fits =
      whole.size == number.size * whole.lanes || whole == Type::of(whole.scalar, whole.lanes);
  if (number.known() ? whole.lanes != 0 && fits : whole.lanes == 0) return whole;
  throw Error(ErrorCode::invalid_argument,
              fmt::format("no type has {} lanes of {} in {} bytes; a struct is KILN_BYTE with 0 "
                          "lanes, and kiln_type_of gives the others",
                          whole.lanes, number.known() ? number.name() : "KILN_BYTE", whole.size));
}

}  // namespace kiln::c_api

kiln_status kiln_type_of(kiln_type scalar, uint32_t lanes, kiln_type_info* type) {
  return giving(type, [&] {
    const kiln::Type number = scalar_type(scalar);
    const kiln_type_info made =
        to_c(number.known() ? kiln::Type::of(number.scalar, lanes) : number);
    return to_c(type_from_c(&made));
  });
}

kiln_status kiln_type_name(const kiln_type_info* type, char** name) {
  return handing_over(name, [&] { return type_from_c(type).name(); });
}

uint16_t kiln_half_from_double(double value) { return kiln::half(value).bits(); }

float kiln_half_to_float(uint16_t bits) { return kiln::half::from_bits(bits); }
