#include "source/dependency.hpp"

#include <fmt/format.h>

#include <array>
#include <map>

namespace kiln::detail {
namespace {

bool is_about_text(const Dependency& dependency) {
  return dependency.kind == Dependency::Kind::file || dependency.kind == Dependency::Kind::header;
}

std::string dependency_subject(const Dependency& dependency) {
  if (dependency.kind == Dependency::Kind::setting) return dependency.name;
  constexpr std::array nouns{"file", "header",        "define", "option", "name expression",
                             "",     "toolchain part"};
  return fmt::format("{} '{}'", nouns.at(static_cast<int>(dependency.kind)),
                     dependency.path.empty() ? dependency.name : dependency.path);
}

std::string describe_change(const Dependency& before, const Dependency& now) {
  if (!is_about_text(now)) {
    return fmt::format("{} changed from '{}' to '{}'", dependency_subject(now), before.value,
                       now.value);
  }
  if (now.value.empty()) return dependency_subject(before) + " is now missing";
  if (before.value.empty()) return dependency_subject(now) + " was missing, and now exists";
  if (before.path == now.path) return dependency_subject(now) + " changed";
  return fmt::format("{} differs from '{}', which was used before", dependency_subject(now),
                     before.path);
}

std::string describe_lone_dependency(const Dependency& dependency, std::string_view verb) {
  const bool shows_value = !is_about_text(dependency) && !dependency.value.empty();
  return fmt::format("{} was {}{}", dependency_subject(dependency), verb,
                     shows_value ? fmt::format(" ('{}')", dependency.value) : "");
}

}  // namespace

std::vector<std::string> differences(const Dependencies& before, const Dependencies& now) {
  // Dependencies of one name, such as two headers called util.h, are paired in order.
  std::multimap<std::pair<Dependency::Kind, std::string_view>, const Dependency*> unpaired;
  for (const Dependency& dependency : before)
    unpaired.insert({{dependency.kind, dependency.name}, &dependency});

  std::vector<std::string> lines;
  for (const Dependency& dependency : now) {
    const auto [old, end] = unpaired.equal_range({dependency.kind, dependency.name});
    if (old == end) {
      lines.push_back(describe_lone_dependency(dependency, "added"));
      continue;
    }
    if (old->second->value != dependency.value)
      lines.push_back(describe_change(*old->second, dependency));
    unpaired.erase(old);
  }
  for (const auto& [key, dependency] : unpaired)
    lines.push_back(describe_lone_dependency(*dependency, "removed"));
  return lines;
}

void write_dependencies(backend::WireWriter& out, const Dependencies& dependencies) {
  out.number(dependencies.size());
  for (const Dependency& dependency : dependencies) {
    out.number(static_cast<std::uint64_t>(dependency.kind));
    out.bytes(dependency.name).bytes(dependency.value).bytes(dependency.path);
  }
}

Dependencies read_dependencies(backend::WireReader& in) {
  Dependencies dependencies;
  for (std::uint64_t left = in.count(); left > 0; --left) {
    Dependency& dependency = dependencies.emplace_back();
    dependency.kind =
        static_cast<Dependency::Kind>(in.number(static_cast<int>(Dependency::Kind::toolchain)));
    dependency.name = in.bytes();
    dependency.value = in.bytes();
    dependency.path = in.bytes();
  }
  return dependencies;
}

}  // namespace kiln::detail
