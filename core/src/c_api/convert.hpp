#pragma once

#include <fmt/format.h>

#include "c_api/handles.hpp"

// The conversions that several parts of the C API share.
namespace kiln::c_api {

/// Throws unless `value` lies between the two enumerators.
template <class Enum>
Enum enum_from_c(int value, Enum last, const char* type, Enum first = {}) {
  if (value >= static_cast<int>(first) && value <= static_cast<int>(last)) return Enum(value);
  throw Error(ErrorCode::invalid_argument, fmt::format("{} is not a {}", value, type));
}

/// The text of a view of a literal, which a zero follows.
inline const char* literal(std::string_view text) { return std::data(text); }

/// Unknown for `KILN_BYTE`. Both throw for what is no type.
Type scalar_type(kiln_type type);
Type type_from_c(const kiln_type_info* type);
inline std::size_t size_of(const Type& type) { return type.known() ? type.size : 1; }
inline kiln_type_info to_c(const Type& type) {
  return {static_cast<kiln_type>(type.scalar), type.lanes, type.size};
}

/// The result borrows the strings.
inline kiln_parameter to_c(const Parameter& parameter) {
  return {parameter.name.c_str(), parameter.type_name.c_str(),
          static_cast<kiln_parameter_kind>(parameter.kind), to_c(parameter.type)};
}

inline Placement placement_from_c(const kiln_placement* place) {
  if (place == nullptr) return {};
  return {std::to_array(place->origin), place->row_pitch, place->slice_pitch};
}

inline std::span<const std::byte> host_bytes(const void* from, std::size_t size) {
  return required_array(static_cast<const std::byte*>(from), size, "'from'");
}
inline std::span<std::byte> host_bytes(void* to, std::size_t size) {
  return required_array(static_cast<std::byte*>(to), size, "'to'");
}

std::vector<Source::Pair> pairs_from_c(const kiln_pair* defines, std::size_t count);
Range range_from_c(const kiln_range& from);
inline constexpr std::size_t unnumbered = SIZE_MAX;
/// `index` is for messages, and may be `unnumbered`.
Argument argument_from_c(const kiln_argument& from, std::size_t index);

}  // namespace kiln::c_api
