#include "c_api/convert.hpp"

using namespace kiln::c_api;

namespace {

kiln_candidate candidate_to_c(Arena& arena, const kiln::Candidate& candidate) {
  const auto [x, y, z] = candidate.group.value_or(kiln::Size3{});
  return {arena.pairs(candidate.defines), {x, y, z}, arena.text(candidate.to_string())};
}

kiln::Candidate candidate_from_c(const kiln_candidate* candidate) {
  const kiln_pairs defines = KILN_REQUIRED(candidate)->defines;
  const std::vector<kiln::Source::Pair> pairs = pairs_from_c(defines.items, defines.count);
  kiln::Candidate made{.defines = {pairs.begin(), pairs.end()}};
  if (candidate->group[0] != 0) made.group = std::to_array(candidate->group);
  return made;
}

kiln_trial trial_to_c(Arena& arena, const kiln::Trial& trial) {
  return {candidate_to_c(arena, trial.candidate), trial.time.value_or(kiln::Seconds{}).count(),
          trial.time ? nullptr : arena.text(trial.failure)};
}

kiln_tuning_result result_to_c(Arena& arena, const kiln::TuningResult& result) {
  return {.best = candidate_to_c(arena, result.best),
          .seconds = result.time.count(),
          .stored = result.stored,
          .untried = result.untried,
          .trials = arena.array(result.trials,
                                [&](const kiln::Trial& trial) { return trial_to_c(arena, trial); }),
          .trial_count = result.trials.size()};
}

/// For `constraint` and `check`.
std::function<bool(const kiln::Candidate&)> predicate_from_c(
    const char* name, decltype(kiln_tuning_problem::check) callback, void* user) {
  if (callback == nullptr) return {};
  return [=](const kiln::Candidate& candidate) {
    Arena arena;
    const kiln_candidate given = candidate_to_c(arena, candidate);
    int holds = 1;
    call_back(name, callback, user, &given, &holds);
    return holds != 0;
  };
}

kiln::TuningProblem problem_from_c(const kiln_tuning_problem& problem) {
  kiln::TuningProblem made{
      .name = problem.name != nullptr ? problem.name : "",
      .source = KILN_REQUIRED(problem.source)->source,
      .constraint = predicate_from_c("constraint", problem.constraint, problem.user),
      .check = predicate_from_c("check", problem.check, problem.user),
      .retune = problem.retune != 0};
  if (problem.budget != 0) made.budget = kiln::Seconds(problem.budget);
  for (const kiln_tuning_define& define : KILN_ARRAY(problem.defines, problem.define_count)) {
    std::vector<std::string>& values = made.defines[KILN_REQUIRED(define.name)];
    for (const char* value : KILN_ARRAY(define.values.items, define.values.count)) {
      values.emplace_back(KILN_REQUIRED(value));
    }
  }
  for (size_t i = 0; i < problem.group_count; ++i) {
    const uint64_t* group = KILN_REQUIRED(problem.groups) + 3 * i;
    made.groups.push_back({group[0], group[1], group[2]});
  }
  if (problem.launch != nullptr) {
    made.launch = [problem](const kiln::Queue& queue, const kiln::Program& program,
                            const kiln::Candidate& candidate) {
      Arena arena;
      const kiln_candidate given = candidate_to_c(arena, candidate);
      const Owned<kiln_queue> lent_queue(make<kiln_queue>(queue));
      const Owned<kiln_program> lent_program(make<kiln_program>(program));
      call_back("launch", problem.launch, problem.user, lent_queue.get(), lent_program.get(),
                &given);
    };
  }
  if (problem.progress != nullptr) {
    made.progress = [problem](const kiln::TuningProgress& progress) {
      Arena arena;
      const auto lend = [&](const kiln::Trial* trial) {
        return trial != nullptr ? arena.keep(trial_to_c(arena, *trial)) : nullptr;
      };
      const kiln_tuning_progress given{progress.done, progress.total, lend(&progress.latest),
                                       lend(progress.best)};
      call_back("progress", problem.progress, problem.user, &given);
    };
  }
  return made;
}

const char* validation_of(const kiln_tuning_problem& problem) {
  return problem.validation != nullptr ? problem.validation : "";
}

}  // namespace

kiln_status kiln_candidate_number(const kiln_candidate* candidate, const char* name,
                                  int64_t* number) {
  return giving(number, [&] { return candidate_from_c(candidate).number(KILN_REQUIRED(name)); });
}

kiln_status kiln_candidate_apply_to_source(const kiln_candidate* candidate,
                                           const kiln_source* source, kiln_source** applied) {
  return giving(applied, [&] {
    return make<kiln_source>(candidate_from_c(candidate).apply(KILN_REQUIRED(source)->source));
  });
}

kiln_status kiln_candidate_apply_to_range(const kiln_candidate* candidate, kiln_range* range) {
  return guarded([&] {
    const kiln::Range applied =
        candidate_from_c(candidate).apply(range_from_c(*KILN_REQUIRED(range)));
    if (candidate->group[0] != 0) std::ranges::copy(applied.group_size(), range->group);
  });
}

kiln_status kiln_tune(const kiln_device* device, const kiln_tuning_problem* problem,
                      kiln_tuning_result** result) {
  return handing_over(result, [&](Arena& arena) {
    const kiln::Device& target = KILN_REQUIRED(device)->device;
    const kiln::TuningProblem asked = problem_from_c(*KILN_REQUIRED(problem));
    return result_to_c(arena, kiln::tune(target, asked, validation_of(*problem)));
  });
}

kiln_status kiln_find_tuned(const kiln_device* device, const kiln_tuning_problem* problem,
                            kiln_tuning_result** result) {
  return handing_over(result, [&](Arena& arena) {
    const kiln::Device& target = KILN_REQUIRED(device)->device;
    const kiln::TuningProblem asked = problem_from_c(*KILN_REQUIRED(problem));
    const auto found = kiln::find_tuned(target, asked, validation_of(*problem));
    if (found) return result_to_c(arena, *found);
    throw kiln::Error(kiln::ErrorCode::not_found,
                      fmt::format("no winner is stored for '{}' on {}", asked.source.name(),
                                  target.info().selector));
  });
}
