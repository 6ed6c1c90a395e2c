#include "tuner/winner.hpp"

#include <kiln/backend/wire.hpp>

#include "source/inputs.hpp"
#include "store/store.hpp"

namespace kiln::detail {
namespace {

constexpr std::uint64_t winner_format = 1;

}  // namespace

// Kiln's own build is no part of the key: a winner outlives an upgrade of Kiln.
std::string winner_key(const Device& device, const TuningProblem& problem) {
  const DeviceInfo& info = device.info();
  backend::WireWriter key;
  key.bytes(info.backend).bytes(info.name).bytes(info.driver);
  key.bytes(problem.name)
      .bytes(SourceInputs(problem.source).digest.hex())
      .number(problem.defines.size());
  for (const auto& [name, values] : problem.defines) key.bytes(name).strings(values);
  for (const Size3& group : problem.groups) key.number(group[0]).number(group[1]).number(group[2]);
  return key.take();
}

std::optional<TuningResult> find_winner(const std::string& key) {
  const std::optional<std::string> bytes = find_payload(EntryKind::tuning, key);
  if (!bytes) return std::nullopt;
  try {
    backend::WireReader in(*bytes);
    if (in.number() != winner_format) return std::nullopt;
    TuningResult result;
    result.stored = true;
    result.time = std::chrono::nanoseconds(in.number(INT64_MAX));
    result.untried = in.number();
    const Size3 group{in.number(), in.number(), in.number()};
    if (group[0] != 0) result.best.group = group;
    for (std::uint64_t count = in.count(); count > 0; --count) {
      const std::string_view name = in.bytes();
      result.best.defines.emplace(name, in.bytes());
    }
    return result;
  } catch (const Error&) {
    return std::nullopt;
  }
}

void store_winner(const std::string& key, const std::string& label, const TuningResult& result) {
  const auto time = std::chrono::round<std::chrono::nanoseconds>(std::max(result.time, Seconds{}));
  backend::WireWriter out;
  out.number(winner_format).number(time.count()).number(result.untried);
  for (const std::uint64_t extent : result.best.group.value_or(Size3{})) out.number(extent);
  out.number(result.best.defines.size());
  for (const auto& [name, value] : result.best.defines) out.bytes(name).bytes(value);
  store_payload(EntryKind::tuning, key, label, out.take());
}

}  // namespace kiln::detail
