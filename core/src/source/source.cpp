#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <kiln/error.hpp>
#include <kiln/source.hpp>

#include "source/settings.hpp"

namespace kiln {
namespace {

constexpr std::array<std::string_view, 9> header_extensions{"",    "h",   "hh",  "hpp", "hxx",
                                                            "cuh", "clh", "inc", "glsl"};

std::string_view extension_of(std::string_view path) {
  const std::string_view name = detail::file_name_of(path);
  const std::size_t dot = name.rfind('.');
  return dot == name.npos ? "" : name.substr(dot + 1);
}

/// The shortest text that reads back as exactly `value`. Infinities and NaN are written as
/// divisions, which every language has.
template <class Real>
std::string real_literal(Real value, std::string_view suffix) {
  if (!std::isfinite(value)) {
    const char* numerator = std::isnan(value) ? "0.0" : value > 0 ? "1.0" : "-1.0";
    return fmt::format("({0}{1}/0.0{1})", numerator, suffix);
  }
  std::array<char, 32> digits{};
  std::string text(digits.data(), std::to_chars(digits.begin(), digits.end(), value).ptr);
  if (text.find_first_of(".e") == text.npos) text += ".0";
  return text.append(suffix);
}

std::string single_line(std::string_view what, std::string_view text) {
  if (text.find_first_of(std::string_view("\n\r\0", 3)) != text.npos) {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("{} cannot hold a line break or a zero byte", what));
  }
  return std::string(text);
}

}  // namespace

Source Source::file(const std::filesystem::path& path) {
  return std::move(Source().add_file(path));
}

Source Source::string(std::string_view text, std::string_view name) {
  return std::move(Source().add_string(text, name));
}

Source& Source::add_file(const std::filesystem::path& path) {
  pieces_.push_back({.name = path.string(), .is_file = true});
  return *this;
}

Source& Source::add_string(std::string_view text, std::string_view name) {
  pieces_.push_back({.name = std::string(name), .text = std::string(text)});
  return *this;
}

Source& Source::header(std::string_view name, std::string_view text) {
  std::string normal = std::filesystem::path(name).lexically_normal();
  std::erase_if(headers_, [&](const Pair& header) { return header.first == normal; });
  headers_.emplace_back(std::move(normal), text);
  return *this;
}

Source& Source::include_folder(const std::filesystem::path& folder) {
  folders_.push_back(folder.empty() ? "." : folder.string());
  return *this;
}

Source& Source::define(std::string_view name, std::string_view value) {
  detail::set_define(defines_, name, value);
  return *this;
}

Source& Source::option(std::string_view option) {
  options_.push_back(single_line("an option", option));
  return *this;
}

Source& Source::name_expression(std::string_view expression) {
  if (std::ranges::find(expressions_, expression) == expressions_.end()) {
    expressions_.push_back(single_line("a name expression", expression));
  }
  return *this;
}

Source& Source::debug(bool keep_lines) {
  debug_ = keep_lines;
  return *this;
}

Source& Source::name(std::string_view name) {
  name_ = name;
  return *this;
}

Source& Source::language(std::string_view language) {
  language_ = language;
  return *this;
}

std::string Source::name() const {
  if (!name_.empty() || pieces_.empty()) return name_;
  const std::string_view file = detail::file_name_of(pieces_.back().name);
  const std::size_t dot = file.rfind('.');
  return std::string(dot == 0 ? file : file.substr(0, dot));
}

std::string Source::language() const {
  if (!language_.empty()) return language_;
  for (auto piece = pieces_.rbegin(); piece != pieces_.rend(); ++piece) {
    std::string extension(extension_of(piece->name));
    for (char& c : extension) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    if (std::ranges::find(header_extensions, extension) == header_extensions.end())
      return extension;
  }
  const bool glsl = !pieces_.empty() && extension_of(pieces_.back().name) == "glsl";
  return std::string(glsl ? language::glsl : language::opencl_c);
}

std::string Source::literal(float value) { return real_literal(value, "f"); }
std::string Source::literal(double value) { return real_literal(value, ""); }

}  // namespace kiln
