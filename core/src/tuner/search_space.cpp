#include "tuner/search_space.hpp"

#include <fmt/format.h>

#include <kiln/error.hpp>
#include <random>

namespace kiln::detail {
namespace {

constexpr std::size_t most_combinations = 1'000'000;

std::size_t count_combinations(const TuningProblem& problem) {
  std::size_t count = std::max<std::size_t>(problem.groups.size(), 1);
  for (const auto& [name, values] : problem.defines) {
    if (values.empty()) {
      throw Error(ErrorCode::invalid_argument,
                  fmt::format("cannot tune: the define '{}' has no values to try", name));
    }
    count *= values.size();
    if (count > most_combinations) {
      throw Error(ErrorCode::invalid_argument,
                  fmt::format("cannot tune: there are more than {} combinations; list fewer values",
                              most_combinations));
    }
  }
  return count;
}

Candidate nth_combination(const TuningProblem& problem, std::size_t n) {
  const auto next_of = [&](const auto& values) {
    const auto& value = values[n % values.size()];
    n /= values.size();
    return value;
  };
  Candidate candidate;
  if (!problem.groups.empty()) candidate.group = next_of(problem.groups);
  for (const auto& [name, values] : problem.defines) candidate.defines[name] = next_of(values);
  return candidate;
}

}  // namespace

std::vector<Candidate> list_candidates(const TuningProblem& problem) {
  const std::size_t count = count_combinations(problem);
  std::vector<Candidate> candidates;
  for (std::size_t n = 0; n < count; ++n) {
    Candidate candidate = nth_combination(problem, n);
    if (!problem.constraint || problem.constraint(candidate)) {
      candidates.push_back(std::move(candidate));
    }
  }
  if (candidates.empty()) {
    throw Error(ErrorCode::not_found,
                fmt::format("cannot tune: the constraint refuses all {} candidates", count));
  }
  std::mt19937 fixed_order;
  std::shuffle(candidates.begin() + 1, candidates.end(), fixed_order);
  return candidates;
}

}  // namespace kiln::detail
