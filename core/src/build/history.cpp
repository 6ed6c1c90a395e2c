#include "build/history.hpp"

#include <fmt/format.h>

#include "base/log.hpp"

namespace kiln::detail {
namespace {

constexpr std::size_t builds_in_history = 8;

}  // namespace

std::vector<Dependencies> decode_history(std::string_view payload) {
  backend::WireReader in(payload);
  std::vector<Dependencies> builds;
  for (std::uint64_t left = in.count(); left > 0; --left) builds.push_back(read_dependencies(in));
  return builds;
}

BuildHistory::BuildHistory(Store& store, const std::string& name)
    : store_(store), name_(name), id_{EntryKind::history, Digest::of(name)} {
  const Store::Lookup found = store.find(id_);
  if (!found.entry) return;
  try {
    builds_ = decode_history(found.entry->payload);
  } catch (const Error& error) {
    log(LogLevel::debug, fmt::format("the history of '{}' is damaged: {}", name, error.what()));
  }
}

std::vector<std::string> BuildHistory::explain(const Dependencies& dependencies) const {
  if (builds_.empty()) return {fmt::format("no previous build of '{}' is on record", name_)};
  std::vector<std::string> fewest;
  for (const Dependencies& build : builds_) {
    std::vector<std::string> lines = differences(build, dependencies);
    if (lines.empty()) {
      return {
          "no file, define, option or driver differs from a previous build: its entry was evicted "
          "or removed, or the options or paths are arranged differently"};
    }
    if (fewest.empty() || lines.size() < fewest.size()) fewest = std::move(lines);
  }
  return fewest;
}

void BuildHistory::record(Dependencies dependencies) {
  builds_.insert(builds_.begin(), std::move(dependencies));
  builds_.resize(std::min(builds_.size(), builds_in_history));
  backend::WireWriter out;
  out.number(builds_.size());
  for (const Dependencies& build : builds_) write_dependencies(out, build);
  store_.put(id_, {.name = name_, .payload = out.take()});
}

}  // namespace kiln::detail
