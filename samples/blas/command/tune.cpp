#include <fmt/format.h>

#include <kiln/blas.hpp>
#include <kiln/support/progress.hpp>
#include <memory>

#include "request.hpp"

namespace kiln::blas::command {
namespace {

struct TuneRequest {
  std::string type = "float32";
  std::vector<std::string> sizes;
  double budget = 30;
  std::optional<std::int64_t> order;
};

template <class T>
support::Json tune_size(const Library<T>& blas, const std::string& size, const TuneRequest& request,
                        const support::Context& context) {
  std::optional<support::Progress> progress;
  const auto show = [&](const TuningProgress& now) {
    if (!progress) progress.emplace("tuning " + size, now.total);
    progress->update(now.done,
                     now.best ? "best " + support::format_seconds(now.best->time->count()) : "");
  };
  const TuningResult result = blas.tune(size == "large" ? GemmSize::large : GemmSize::medium,
                                        {Seconds(request.budget), request.order, show});
  progress.reset();

  const double shipped = result.trials.front().time.value_or(result.time).count();
  context.say(
      fmt::format("{}: {}\n  {}, {:.2f} times as fast as the shipped tiles; {} tried, {} "
                  "left for a larger --budget",
                  size, result.best.to_string(), support::format_seconds(result.time.count()),
                  shipped / result.time.count(), result.trials.size(), result.untried));
  support::Json tiles = support::Json::object();
  for (const auto& [define, value] : result.best.defines)
    tiles.set(define, result.best.number(define));
  return support::Json::object({{"size", size},
                                {"tiles", tiles},
                                {"seconds", result.time.count()},
                                {"shipped_seconds", shipped},
                                {"tried", result.trials.size()},
                                {"untried", result.untried}});
}

void run_tune(TuneRequest request, support::Context& context) {
  if (!(request.budget >= 0)) throw support::UsageError("--budget must not be negative");
  if (request.sizes.empty()) request.sizes = {"large", "medium"};
  const Device device = context.open_device();
  support::Json results = support::Json::array();
  with_type(request.type, [&]<class T>(T) {
    const Library<T> blas(device);
    for (const std::string& size : request.sizes)
      results.push(tune_size(blas, size, request, context));
  });
  context.report.set(
      {{"device", device.info().selector}, {"type", request.type}, {"results", results}});
}

}  // namespace

void add_tune_command(support::Command& program) {
  const auto request = std::make_shared<TuneRequest>();
  support::Command& command =
      program.subcommand("tune", "Find and store faster tiles for GEMM on this device");
  command.option("--type", request->type, "The element type").choices(type_names);
  command.option("--size", request->sizes, "The products to tune for; default: both")
      .choices({"large", "medium"});
  command.option("--budget", request->budget, "Seconds to spend on each size")
      .value_name("SECONDS");
  command.option("--order", request->order, "Time square matrices of this order");
  command.action([request](support::Context& context) { run_tune(*request, context); });
}

}  // namespace kiln::blas::command
