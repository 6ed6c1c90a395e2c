#include "build/facts.hpp"

#include <fmt/core.h>

#include <array>
#include <map>

namespace kiln::detail {
namespace {

bool is_about_text(const Fact& fact) {
  return fact.kind == Fact::Kind::file || fact.kind == Fact::Kind::header;
}

std::string fact_subject(const Fact& fact) {
  if (fact.kind == Fact::Kind::setting) return fact.name;
  constexpr std::array nouns{"file", "header",        "define", "option", "name expression",
                             "",     "toolchain part"};
  return fmt::format("{} '{}'", nouns.at(static_cast<int>(fact.kind)),
                     fact.path.empty() ? fact.name : fact.path);
}

std::string describe_change(const Fact& before, const Fact& now) {
  if (!is_about_text(now)) {
    return fmt::format("{} changed from '{}' to '{}'", fact_subject(now), before.value, now.value);
  }
  if (now.value.empty()) return fact_subject(before) + " is now missing";
  if (before.value.empty()) return fact_subject(now) + " was missing, and now exists";
  if (before.path == now.path) return fact_subject(now) + " changed";
  return fmt::format("{} differs from '{}', which was used before", fact_subject(now), before.path);
}

std::string describe_lone_fact(const Fact& fact, std::string_view verb) {
  const bool shows_value = !is_about_text(fact) && !fact.value.empty();
  return fmt::format("{} was {}{}", fact_subject(fact), verb,
                     shows_value ? fmt::format(" ('{}')", fact.value) : "");
}

}  // namespace

std::vector<std::string> differences(const Facts& before, const Facts& now) {
  // Facts of one name, such as two headers called util.h, are paired in order.
  std::multimap<std::pair<Fact::Kind, std::string_view>, const Fact*> unpaired;
  for (const Fact& fact : before) unpaired.insert({{fact.kind, fact.name}, &fact});

  std::vector<std::string> lines;
  for (const Fact& fact : now) {
    const auto [old, end] = unpaired.equal_range({fact.kind, fact.name});
    if (old == end) {
      lines.push_back(describe_lone_fact(fact, "added"));
      continue;
    }
    if (old->second->value != fact.value) lines.push_back(describe_change(*old->second, fact));
    unpaired.erase(old);
  }
  for (const auto& [key, fact] : unpaired) lines.push_back(describe_lone_fact(*fact, "removed"));
  return lines;
}

void write_facts(backend::WireWriter& out, const Facts& facts) {
  out.number(facts.size());
  for (const Fact& fact : facts) {
    out.number(static_cast<std::uint64_t>(fact.kind));
    out.bytes(fact.name).bytes(fact.value).bytes(fact.path);
  }
}

Facts read_facts(backend::WireReader& in) {
  Facts facts;
  for (std::uint64_t left = in.count(); left > 0; --left) {
    Fact& fact = facts.emplace_back();
    fact.kind = static_cast<Fact::Kind>(in.number(static_cast<int>(Fact::Kind::toolchain)));
    fact.name = in.bytes();
    fact.value = in.bytes();
    fact.path = in.bytes();
  }
  return facts;
}

void write_strings(backend::WireWriter& out, const std::vector<std::string>& strings) {
  out.number(strings.size());
  for (const std::string& string : strings) out.bytes(string);
}

std::vector<std::string> read_strings(backend::WireReader& in) {
  std::vector<std::string> strings;
  for (std::uint64_t left = in.count(); left > 0; --left) strings.emplace_back(in.bytes());
  return strings;
}

std::string comma_separated(const std::vector<std::string>& strings) {
  std::string list;
  for (const std::string& string : strings) list.append(list.empty() ? "" : ", ").append(string);
  return list;
}

}  // namespace kiln::detail
