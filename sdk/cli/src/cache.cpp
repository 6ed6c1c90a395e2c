#include <fmt/format.h>

#include <kiln/cache.hpp>
#include <kiln/kiln.hpp>

#include "commands.hpp"

namespace kiln::cli {
namespace {

using support::format_bytes;

Json entry_json(const CacheEntry& entry) {
  Json json = Json::object({{"key", entry.key},
                            {"kind", to_string(entry.kind)},
                            {"name", entry.name},
                            {"target", entry.target},
                            {"bytes", entry.bytes},
                            {"last_used", std::chrono::system_clock::to_time_t(entry.last_used)},
                            {"file", entry.file.string()}});
  if (!entry.damage.empty()) json.set("damage", entry.damage);
  return json;
}

void list_entries(Context& context) {
  Json entries = Json::array();
  std::vector<std::vector<std::string>> rows{{"KEY", "KIND", "SIZE", "USED", "TARGET", "NAME"}};
  for (const CacheEntry& entry : list_cache()) {
    entries.push(entry_json(entry));
    const auto age =
        std::chrono::ceil<std::chrono::seconds>(std::chrono::system_clock::now() - entry.last_used);
    rows.push_back(
        {entry.key.substr(0, 12), std::string(to_string(entry.kind)), format_bytes(entry.bytes),
         support::format_seconds(Seconds(age).count()) + " ago", entry.target.substr(0, 32),
         entry.damage.empty() ? entry.name : "damaged: " + entry.damage});
  }
  context.report.set("entries", std::move(entries));
  context.say(rows.size() == 1 ? "The cache is empty." : support::format_table(rows));
}

void show_stats(Context& context) {
  const CacheOptions options = cache_options();
  const CacheStats stats = cache_stats();
  context.report.set({{"folder", options.folder.string()},
                      {"mode", to_string(options.mode)},
                      {"entries", stats.entries},
                      {"programs", stats.programs},
                      {"tunings", stats.tunings},
                      {"bytes", stats.bytes},
                      {"max_bytes", options.max_bytes}});
  context.say(support::format_table(
      {{"folder", options.folder.string()},
       {"mode", std::string(to_string(options.mode))},
       {"entries", fmt::format("{} (programs: {}, tuning results: {})", stats.entries,
                               stats.programs, stats.tunings)},
       {"size", format_bytes(stats.bytes) + " of " + format_bytes(options.max_bytes)}}));
}

void verify_entries(bool remove, Context& context) {
  const CacheVerification result = verify_cache(remove);
  Json damaged = Json::array();
  for (const CacheEntry& entry : result.damaged) {
    damaged.push(entry_json(entry));
    context.say(fmt::format("{}: {}", entry.file.string(), entry.damage));
  }
  context.report.set({{"checked", result.checked}, {"damaged", damaged}});
  context.say(fmt::format("{} checked, {} damaged{}", result.checked, result.damaged.size(),
                          remove ? " and removed" : ""));
  if (!result.damaged.empty() && !remove) {
    throw Error(
        ErrorCode::bad_format,
        "the cache holds damaged entries; builds replace them, and --remove deletes them now");
  }
}

void report_removed(const CacheStats& removed, Context& context) {
  const CacheStats left = cache_stats();
  context.report.set({{"removed_entries", removed.entries},
                      {"removed_bytes", removed.bytes},
                      {"entries", left.entries},
                      {"bytes", left.bytes}});
  context.say(fmt::format("Entries removed: {} ({}); left: {} ({})", removed.entries,
                          format_bytes(removed.bytes), left.entries, format_bytes(left.bytes)));
}

}  // namespace

void add_cache_command(Command& kiln) {
  struct Flags {
    bool remove = false;
    bool all = false;
    std::optional<std::uint64_t> max_bytes;
  };
  const auto flags = std::make_shared<Flags>();
  Command& cache = kiln.subcommand("cache", "Inspect and tidy the disk cache");
  cache.subcommand("list", "List the entries, most recently used first").action(list_entries);
  cache.subcommand("stats", "Show the folder, and how much it holds").action(show_stats);

  Command& verify = cache.subcommand("verify", "Check every entry, and fail if one is damaged");
  verify.flag("--remove", flags->remove, "Delete damaged entries instead of failing");
  verify.action([flags](Context& context) { verify_entries(flags->remove, context); });

  Command& prune = cache.subcommand("prune", "Remove the least recently used entries");
  prune
      .parsed_option(
          "--max-size",
          [flags](const std::string& text) { flags->max_bytes = parse_byte_size(text); },
          "What may stay, such as 500M; default: $KILN_CACHE_SIZE")
      .value_name("SIZE");
  prune.action(
      [flags](Context& context) { report_removed(prune_cache(flags->max_bytes), context); });

  Command& clear = cache.subcommand("clear", "Remove every entry but tuning results");
  clear.flag("--all", flags->all, "Remove tuning results too");
  clear.action([flags](Context& context) {
    report_removed(clear_cache(flags->all), context);
    if (cache_stats().tunings > 0) context.say("Tuning results stay; --all removes them too");
  });
}

}  // namespace kiln::cli
