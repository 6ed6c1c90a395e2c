#include <fmt/format.h>

#include <algorithm>
#include <kiln/conformance.hpp>
#include <kiln/error.hpp>

#include "commands.hpp"

namespace kiln::cli {
namespace {

using conformance::Verdict;

/// `$KILN_DEVICE` may well name another backend than the one under test.
bool selects_plugin(const Context& context, const std::filesystem::path& plugin) {
  const std::string backend = context.selector.substr(0, context.selector.find(':'));
  return context.selector_given || plugin.stem() == "kiln-" + backend;
}

void show_result(const conformance::Result& result, const Context& context) {
  const std::string line = fmt::format(
      "{:7}  {}  {}{}{}", result.verdict == Verdict::failed ? "FAILED" : to_string(result.verdict),
      result.device, result.rule, result.detail.empty() ? "" : "\n         ", result.detail);
  if (context.json) fmt::print(stderr, "{}\n", line);
  context.say(line);
}

void report_results(const std::vector<conformance::Result>& results, Context& context) {
  const auto count = [&](Verdict verdict) {
    return std::ranges::count(results, verdict, &conformance::Result::verdict);
  };
  Json list = Json::array();
  std::string failures;
  for (const auto& [rule, device, verdict, detail] : results) {
    list.push(Json::object(
        {{"rule", rule}, {"device", device}, {"verdict", to_string(verdict)}, {"detail", detail}}));
    if (verdict == Verdict::failed) failures += fmt::format("\n  {}  {}", device, rule);
  }
  context.report.set({{"passed", count(Verdict::passed)},
                      {"failed", count(Verdict::failed)},
                      {"skipped", count(Verdict::skipped)},
                      {"results", list}});
  context.say(fmt::format("{} passed, {} failed, {} skipped", count(Verdict::passed),
                          count(Verdict::failed), count(Verdict::skipped)));
  if (!failures.empty())
    throw Error(ErrorCode::internal, "the plugin breaks these rules:" + failures);
}

}  // namespace

void add_conform_command(Command& kiln) {
  struct Flags {
    conformance::Options options;
    std::uint32_t time_limit = options.time_limit.count();
  };
  Command& command = kiln.subcommand("conform", "Run the conformance suite on a plugin");
  const auto flags = std::make_shared<Flags>();
  command.option("PLUGIN_FILE", flags->options.plugin, "The file kiln-NAME.so").required();
  command
      .option("--kernels", flags->options.kernels,
              "The suite's kernels in the plugin's own language")
      .value_name("DIR");
  command.option("--only", flags->options.only, "Run only the rules whose names hold this text");
  command.option("--time-limit", flags->time_limit, "A rule that takes longer has hung")
      .value_name("SECONDS");
  command.action([flags](Context& context) {
    conformance::Options options = flags->options;
    if (options.plugin.empty()) throw UsageError("PLUGIN_FILE is empty");
    if (flags->time_limit == 0) throw UsageError("--time-limit must be at least 1");
    options.time_limit = std::chrono::seconds(flags->time_limit);
    if (selects_plugin(context, options.plugin)) options.devices = {context.selector};
    options.progress = [&](const conformance::Result& result) { show_result(result, context); };
    report_results(conformance::run(options), context);
  });
}

}  // namespace kiln::cli
