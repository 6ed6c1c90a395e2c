#include "structs.hpp"

#include <algorithm>
#include <charconv>
#include <memory>
#include <utility>

#include "cpp_types.hpp"

namespace kiln::cuda {
namespace {

constexpr std::size_t most_struct_fields = 4096;
constexpr std::uint64_t most_struct_bytes = 1U << 30;

std::uint64_t next_multiple(std::uint64_t bytes, std::uint64_t step) {
  return (bytes + step - 1) / step * step;
}

/// Removes the tokens up to the first `separator`, and that, and returns them.
Tokens take_until(Tokens& tokens, std::string_view separator) {
  const Tokens taken(tokens.begin(), std::ranges::find(tokens, separator));
  tokens = tokens.subspan(std::min(taken.size() + 1, tokens.size()));
  return taken;
}

/// Removes a declarator's lengths and returns their product, or 0 unless they are plain numbers.
std::uint64_t take_lengths(Tokens& declarator) {
  std::uint64_t count = 1;
  while (declarator.size() > 3 && declarator.back() == "]") {
    const std::string_view digits = declarator.last(2)[0];
    std::uint32_t length = 0;
    const char* end = std::from_chars(digits.data(), digits.data() + digits.size(), length).ptr;
    if (declarator.last(3)[0] != "[" || digits[0] == '0' || end != std::to_address(digits.end()) ||
        count > most_struct_bytes) {
      return 0;
    }
    count *= length;
    declarator = declarator.first(declarator.size() - 3);
  }
  return count <= most_struct_bytes ? count : 0;
}

}  // namespace

PlainStructs::PlainStructs(Tokens tokens) {
  const std::set<std::string_view> macros = defined_macros(tokens);
  const auto is_doubtful = [&](std::string_view token) {
    return macros.contains(token) || token == "#" || token == "{" || token == "(";
  };
  // What a definition might follow or end with, in any branch of an `#if`.
  std::multiset<std::string_view> defined;
  for (std::size_t at = 1; at + 1 < tokens.size(); ++at) {
    if (tokens[at] == "pack" && tokens[at - 1] == "pragma") return;
    const bool is_alias = tokens[at - 1] == "}" && tokens[at + 1] == ";";
    if (is_alias || tokens[at + 1] == "{" || tokens[at + 1] == ":") defined.insert(tokens[at]);
  }

  for (std::size_t at = 0; at < tokens.size(); ++at) {
    if (tokens[at] != "struct") continue;
    const std::string_view before = at > 0 ? tokens[at - 1] : "";
    Tokens rest = tokens.subspan(at + 1);
    const bool opens = rest.size() > 1 && (rest[0] == "{" || rest[1] == "{");
    if (!opens || before == ")" || macros.contains(before)) continue;
    const Tokens tag = take_until(rest, "{");
    const Tokens body = take_until(rest, "}");
    if (rest.empty()) continue;
    const Tokens alias = take_until(rest, ";");
    if (alias.size() != (before == "typedef" ? 1 : 0) || std::ranges::any_of(body, is_doubtful)) {
      continue;
    }
    const std::optional<Layout> layout = lay_out(body);
    for (const Tokens name : {tag, alias}) {
      if (!layout || name.empty() || macros.contains(name[0])) continue;
      const auto here = std::ranges::count(tag, name[0]) + std::ranges::count(alias, name[0]);
      if (std::cmp_equal(defined.count(name[0]), here)) layouts_.emplace(name[0], *layout);
    }
  }
}

std::optional<PlainStructs::Layout> PlainStructs::named(Tokens type) const {
  const std::string name = without_qualifiers(type);
  if (name.ends_with('*') && !name.starts_with("static") && !name.starts_with("typedef"))
    return Layout{Type::structure(8), 8};
  if (const auto found = layouts_.find(name); found != layouts_.end()) return found->second;
  const Type number = cpp_type(name).known() ? cpp_type(name) : fixed_width_type(name);
  if (!number.known()) return std::nullopt;
  return Layout{number, number.lanes == 3 ? info(number.scalar).size
                                          : std::min<std::uint64_t>(number.size, 16)};
}

bool PlainStructs::add_members(Layout& whole, Tokens statement) const {
  const bool has_pointer = std::ranges::count(statement, "*") > 0;
  std::optional<Layout> member;
  while (!statement.empty()) {
    Tokens declarator = take_until(statement, ",");
    const std::uint64_t count = take_lengths(declarator);
    if (count == 0 || declarator.empty() || !is_word(declarator.back())) return false;
    if (member && (has_pointer || declarator.size() > 1)) return false;
    if (!member) member = named(declarator.first(declarator.size() - 1));
    if (!member) return false;

    const std::uint64_t offset = next_multiple(whole.type.size, member->alignment);
    whole.fields.push_back({std::string(declarator.back()), member->type, offset, count});
    for (const StructField& inner : member->fields) ++whole.fields.emplace_back(inner).depth;
    whole.type.size = offset + count * member->type.size;
    whole.alignment = std::max(whole.alignment, member->alignment);
    if (whole.type.size > most_struct_bytes || whole.fields.size() > most_struct_fields) {
      return false;
    }
  }
  return true;
}

std::optional<PlainStructs::Layout> PlainStructs::lay_out(Tokens body) const {
  Layout whole;
  while (!body.empty()) {
    if (!add_members(whole, take_until(body, ";"))) return std::nullopt;
  }
  whole.type.size = next_multiple(whole.type.size, whole.alignment);
  return whole.fields.empty() ? std::nullopt : std::optional(whole);
}

std::vector<StructField> PlainStructs::fields_of(const Parameter& parameter) const {
  std::string_view name = parameter.type_name;
  const bool is_pointer = parameter.kind == ParameterKind::buffer;
  if (is_pointer && !name.empty()) name.remove_suffix(1);
  const auto found = layouts_.find(name);
  if (found == layouts_.end()) return {};
  std::vector<StructField> fields = found->second.fields;
  const std::uint64_t size = found->second.type.size;
  if (!is_pointer) return parameter.type.size == size ? fields : std::vector<StructField>();
  // The parameter's own type stays unknown, so that a launch takes any buffer for it.
  fields.push_back({.offset = size, .count = 0});
  return fields;
}

}  // namespace kiln::cuda
