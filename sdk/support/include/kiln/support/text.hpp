#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

// Numbers and tables as people read and write them, in any locale.
namespace kiln::support {

/// These take the whole text, and throw `ErrorCode::invalid_argument` with a message that quotes
/// it. An integer may be written as `255`, `0xff` or `1e6`; a real also as `nan` or `inf`.
std::int64_t parse_signed(std::string_view text, std::int64_t least, std::int64_t most);
std::uint64_t parse_unsigned(std::string_view text, std::uint64_t most);
double parse_double(std::string_view text);
float parse_float(std::string_view text);

template <class T>
T parse_number(std::string_view text) {
  using Limits = std::numeric_limits<T>;
  if constexpr (std::is_same_v<T, float>) {
    return parse_float(text);
  } else if constexpr (std::is_floating_point_v<T>) {
    return parse_double(text);
  } else if constexpr (std::is_signed_v<T>) {
    return static_cast<T>(parse_signed(text, Limits::min(), Limits::max()));
  } else {
    return static_cast<T>(parse_unsigned(text, Limits::max()));
  }
}

/// The parts between separators, empty ones too. They point into `text`.
std::vector<std::string_view> split(std::string_view text, char separator);

/// The shortest text that reads back as the same number.
std::string format_number(double number);
/// `512 B`, `1.5 MiB`.
std::string format_bytes(std::uint64_t bytes);
/// `12.3 us`, `4.56 s`, `3 min 20 s`.
std::string format_seconds(double seconds);
/// Left-aligned columns, with no last newline.
std::string format_table(const std::vector<std::vector<std::string>>& rows);

}  // namespace kiln::support
