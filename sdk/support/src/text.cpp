#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <kiln/error.hpp>
#include <kiln/support/text.hpp>

namespace kiln::support {
namespace {

[[noreturn]] void refuse(std::string_view text, std::string_view reason) {
  throw Error(ErrorCode::invalid_argument, fmt::format("'{}' {}", text, reason));
}

template <class Real>
Real parse_real(std::string_view text) {
  // libstdc++ 12 calls strlen on a `long double` that starts with `n`, so it needs a terminator.
  const std::string terminated(text);
  std::string_view digits = terminated;
  const bool negative = digits.starts_with('-');
  if (negative || digits.starts_with('+')) digits.remove_prefix(1);
  const bool hexadecimal = digits.starts_with("0x") || digits.starts_with("0X");
  if (hexadecimal) digits.remove_prefix(2);

  Real value = 0;
  const auto format = hexadecimal ? std::chars_format::hex : std::chars_format::general;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value, format);
  if (error == std::errc::invalid_argument || end != digits.end() || digits.starts_with('-')) {
    refuse(text, "is not a number");
  }
  if (error != std::errc{}) refuse(text, "is out of range");
  return negative ? -value : value;
}

/// A `long double` holds every 64-bit integer exactly.
template <class Integer>
Integer parse_integer(std::string_view text, Integer least, Integer most) {
  const auto value = parse_real<long double>(text);
  if (value != std::trunc(value)) refuse(text, "is not a whole number");
  if (value < least || value > most) refuse(text, fmt::format("is outside {} to {}", least, most));
  return static_cast<Integer>(value);
}

}  // namespace

std::int64_t parse_signed(std::string_view text, std::int64_t least, std::int64_t most) {
  return parse_integer(text, least, most);
}

std::uint64_t parse_unsigned(std::string_view text, std::uint64_t most) {
  return parse_integer<std::uint64_t>(text, 0, most);
}

double parse_double(std::string_view text) { return parse_real<double>(text); }
float parse_float(std::string_view text) { return parse_real<float>(text); }

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (std::size_t end = 0; (end = text.find(separator)) != std::string_view::npos;) {
    parts.push_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  parts.push_back(text);
  return parts;
}

std::string format_number(double number) { return fmt::format("{}", number); }

std::string format_bytes(std::uint64_t bytes) {
  constexpr std::array units{"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  if (bytes < 1024) return fmt::format("{} B", bytes);
  double value = static_cast<double>(bytes) / 1024;
  std::size_t unit = 0;
  for (; value >= 1024; ++unit) value /= 1024;
  return fmt::format("{:.1f} {}", value, units.at(unit));
}

std::string format_seconds(double seconds) {
  if (seconds < 0.9995e-3) return fmt::format("{:.3g} us", seconds * 1e6);
  if (seconds < 0.9995) return fmt::format("{:.3g} ms", seconds * 1e3);
  if (seconds < 60 || !std::isfinite(seconds)) return fmt::format("{:.3g} s", seconds);
  const auto whole = std::llround(seconds);
  if (whole < 3600) return fmt::format("{} min {} s", whole / 60, whole % 60);
  if (whole < 86400) return fmt::format("{} h {} min", whole / 3600, whole / 60 % 60);
  return fmt::format("{} d {} h", whole / 86400, whole / 3600 % 24);
}

std::string format_table(const std::vector<std::vector<std::string>>& rows) {
  std::vector<std::size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string table;
  for (const auto& row : rows) {
    if (!table.empty()) table += '\n';
    for (std::size_t i = 0; i < row.size(); ++i) {
      table += row[i];
      if (i + 1 < row.size()) table.append(widths[i] - row[i].size() + 2, ' ');
    }
  }
  return table;
}

}  // namespace kiln::support
