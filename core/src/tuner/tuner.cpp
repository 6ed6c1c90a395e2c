#include <fmt/format.h>

#include <kiln/error.hpp>
#include <kiln/tuner.hpp>
#include <thread>

#include "base/trace.hpp"
#include "tuner/search_space.hpp"
#include "tuner/trial.hpp"
#include "tuner/winner.hpp"

namespace kiln {
namespace {

class Search {
 public:
  Search(const Device& device, const TuningProblem& problem)
      : device_(device), problem_(problem), candidates_(detail::list_candidates(problem)) {}

  TuningResult run() {
    const std::size_t batch = std::max(2U, std::thread::hardware_concurrency());
    for (std::size_t first = 0; first < candidates_.size() && !out_of_time(); first += batch) {
      try_batch(std::span(candidates_).subspan(first, std::min(batch, candidates_.size() - first)));
    }
    if (!best_) throw Error(ErrorCode::not_found, failures());
    return {.best = best_->candidate,
            .time = *best_->time,
            .untried = candidates_.size() - trials_.size(),
            .trials = std::move(trials_)};
  }

 private:
  [[nodiscard]] bool out_of_time() const {
    return best_ && std::chrono::steady_clock::now() - start_ >= problem_.budget;
  }

  void try_batch(std::span<const Candidate> batch) {
    std::vector<std::future<Program>> builds;
    for (const Candidate& candidate : batch) {
      builds.push_back(device_.build_async(candidate.apply(problem_.source)));
    }
    // A compile that is still running would slow the trials of a CPU device.
    for (const std::future<Program>& build : builds) build.wait();
    for (std::size_t i = 0; i < batch.size() && !out_of_time(); ++i) {
      const Trial& trial = trials_.emplace_back(try_one(batch[i], builds[i]));
      if (trial.time && (!best_ || trial.time < best_->time)) best_ = trial;
      if (problem_.progress) {
        problem_.progress({trials_.size(), candidates_.size(), trial, best_ ? &*best_ : nullptr});
      }
    }
  }

  Trial try_one(const Candidate& candidate, std::future<Program>& build) const {
    Program program;
    try {
      program = build.get();
    } catch (const Error& error) {
      return {candidate, {}, error.what()};
    }
    const detail::TraceSpan span("tune", candidate.to_string());
    return detail::run_trial(problem_, program, candidate, best_ ? best_->time : std::nullopt);
  }

  [[nodiscard]] std::string failures() const {
    std::string text = fmt::format("cannot tune '{}': none of {} candidates works on {}",
                                   problem_.source.name(), trials_.size(), device_.info().selector);
    for (const Trial& trial : std::span(trials_).first(std::min<std::size_t>(trials_.size(), 3))) {
      text += fmt::format("\n{}: {}", trial.candidate.to_string(), trial.failure);
    }
    return text;
  }

  const Device& device_;
  const TuningProblem& problem_;
  std::vector<Candidate> candidates_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::vector<Trial> trials_;
  std::optional<Trial> best_;
};

std::optional<TuningResult> allowed_winner(const std::string& key, const TuningProblem& problem) {
  std::optional<TuningResult> stored = detail::find_winner(key);
  if (stored && problem.constraint && !problem.constraint(stored->best)) return std::nullopt;
  return stored;
}

}  // namespace

std::optional<TuningResult> find_tuned(const Device& device, const TuningProblem& problem) {
  return allowed_winner(detail::winner_key(device, problem), problem);
}

TuningResult tune(const Device& device, const TuningProblem& problem) {
  const std::string key = detail::winner_key(device, problem);
  if (!problem.retune) {
    if (std::optional<TuningResult> stored = allowed_winner(key, problem)) return *stored;
  }
  if (!problem.launch) {
    throw Error(ErrorCode::invalid_argument, "cannot tune: TuningProblem::launch is not set");
  }
  TuningResult result = Search(device, problem).run();
  detail::store_winner(key, problem.name.empty() ? problem.source.name() : problem.name, result);
  return result;
}

}  // namespace kiln
