#include <set>

#include "c_support.hpp"

namespace kiln::test {
namespace {

struct CSearch {
  Rig& rig;
  size_t reports = 0;
  kiln_status after_a_report = KILN_OK;

  static CSearch& of(void* user) { return *static_cast<CSearch*>(user); }

  static kiln_status constraint(void*, const kiln_candidate* candidate, int* worth_building) {
    int64_t times = 0;
    const kiln_status status = kiln_candidate_number(candidate, "TIMES", &times);
    if (times == 3) *worth_building = 0;
    return status;
  }

  static kiln_status launch(void* user, const kiln_queue* queue, const kiln_program* program,
                            const kiln_candidate* candidate) {
    if (candidate->group[0] == 4) return kiln_fail(KILN_UNSUPPORTED, "too wide");
    OwnedKernel add;
    kiln_range range{.dimensions = 1, .global = {4}};
    CHECK(kiln_program_kernel_by_id(program, 0, &add.handle) == KILN_OK);
    CHECK(kiln_candidate_apply_to_range(candidate, &range) == KILN_OK);
    CHECK(range.group[0] == 2);
    return Rig::launch(queue, add, of(user).rig.a, 10, range);
  }

  static kiln_status check(void* user, const kiln_candidate*, int* right) {
    *right = read_ints(of(user).rig.a)[0] == 21;
    return KILN_OK;
  }

  static kiln_status progress(void* user, const kiln_tuning_progress* now) {
    CHECK(now->done == ++of(user).reports);
    CHECK(now->total == 4);
    if (now->latest->failure == nullptr) CHECK(now->best != nullptr);
    return of(user).after_a_report;
  }
};

}  // namespace

TEST_CASE("the C API tunes, and finds the winner again") {
  for_each_rig([](Rig& rig, const Device&) {
    const char* values[] = {"1", "2", "3"};
    const kiln_tuning_define times{"TIMES", {values, 3}};
    const uint64_t groups[] = {2, 1, 1, 4, 1, 1};
    CSearch search{rig};
    kiln_tuning_problem problem{.source = rig.source,
                                .defines = &times,
                                .define_count = 1,
                                .groups = groups,
                                .group_count = 2,
                                .user = &search,
                                .constraint = CSearch::constraint,
                                .launch = CSearch::launch,
                                .check = CSearch::check,
                                .progress = CSearch::progress,
                                .validation = "21",
                                .budget = 600};
    Freed<kiln_tuning_result> result;
    Freed<kiln_tuning_result> again;
    CHECK(kiln_find_tuned(rig.device, &problem, &result.handle) == KILN_NOT_FOUND);
    REQUIRE_OK(kiln_tune(rig.device, &problem, &result.handle));
    CHECK(result->best.text == std::string("TIMES=2 group=2x1x1"));
    CHECK((!result->stored && result->untried == 0 && search.reports == 4));
    std::multiset<std::string> failures;
    for (const kiln_trial& trial : std::span(result->trials, result->trial_count)) {
      failures.emplace(trial.failure != nullptr ? trial.failure : "none");
    }
    CHECK(failures == std::multiset<std::string>{"none", "too wide", "too wide", "wrong results"});
    CHECK(read_ints(rig.a) == std::vector{1, 2, 3, 4});

    REQUIRE_OK(kiln_find_tuned(rig.device, &problem, &again.handle));
    CHECK(again->stored);
    OwnedSource best;
    Freed<kiln_source_info> info;
    REQUIRE_OK(kiln_candidate_apply_to_source(&again->best, rig.source, &best.handle));
    REQUIRE_OK(kiln_source_describe(best, &info.handle));
    REQUIRE(info->defines.count == 1);
    CHECK(info->defines.items[0].value == std::string("2"));

    Freed<kiln_tuning_result> none;
    problem.validation = "22";
    search.reports = 0;
    search.after_a_report = KILN_IO;
    CHECK(kiln_tune(rig.device, &problem, &none.handle) == KILN_IO);
    CHECK(search.reports == 1);
  });
}

}  // namespace kiln::test
