#include <fmt/format.h>

#include <charconv>
#include <kiln/error.hpp>
#include <kiln/tuner.hpp>

namespace kiln {

std::int64_t Candidate::number(std::string_view name) const {
  const auto define = defines.find(name);
  if (define == defines.end()) {
    throw Error(ErrorCode::not_found,
                fmt::format("the candidate '{}' has no define '{}'", to_string(), name));
  }
  const std::string_view text = define->second;
  std::int64_t value = 0;
  const auto [end, failure] = std::from_chars(text.begin(), text.end(), value);
  if (failure != std::errc() || end != text.end()) {
    throw Error(ErrorCode::invalid_argument, fmt::format("{}={} is not an integer", name, text));
  }
  return value;
}

Source Candidate::apply(Source source) const {
  for (const auto& [name, value] : defines) source.define(name, value);
  return source;
}

Range Candidate::apply(Range range) const {
  return group ? range.group((*group)[0], (*group)[1], (*group)[2]) : range;
}

std::string Candidate::to_string() const {
  std::string text;
  for (const auto& [name, value] : defines) text += fmt::format("{}={} ", name, value);
  if (group) text += fmt::format("group={}x{}x{} ", (*group)[0], (*group)[1], (*group)[2]);
  if (!text.empty()) text.pop_back();
  return text;
}

}  // namespace kiln
