/* The search for the fastest defines and group size. kiln/tuner.hpp has the rules. */
#ifndef KILN_C_TUNER_H
#define KILN_C_TUNER_H

#include <kiln/c/queue.h>

#ifdef __cplusplus
extern "C" {
#endif

/* One point of a search space. */
typedef struct kiln_candidate {
  kiln_pairs defines;
  uint64_t group[3]; /* Zeros if the problem lists no group sizes. */
  const char* text;  /* "TILE=16 WIDTH=4 group=16x16x1" */
} kiln_candidate;

/* The value of a define that is an integer. */
KILN_API kiln_status kiln_candidate_number(const kiln_candidate* candidate, const char* name,
                                           int64_t* number);
/* A copy of `source` with the candidate's defines. */
KILN_API kiln_status kiln_candidate_apply_to_source(const kiln_candidate* candidate,
                                                    const kiln_source* source,
                                                    kiln_source** applied);
/* Gives `range` the candidate's group size, if it has one. */
KILN_API kiln_status kiln_candidate_apply_to_range(const kiln_candidate* candidate,
                                                   kiln_range* range);

typedef struct kiln_trial {
  kiln_candidate candidate;
  double seconds;
  const char* failure; /* Why the candidate was dropped; null if it was timed. */
} kiln_trial;

typedef struct kiln_tuning_progress {
  size_t done;
  size_t total;
  const kiln_trial* latest;
  const kiln_trial* best; /* Null until a candidate has worked. */
} kiln_tuning_progress;

typedef struct kiln_tuning_define {
  const char* name;
  kiln_strings values;
} kiln_tuning_define;

/* Only `source` is required, and `launch` for a search; the rest may be zero. The callbacks run on
 * the caller's thread. A failure of `launch` or `check` drops the candidate, and one of the other
 * two ends the search. */
typedef struct kiln_tuning_problem {
  const char* name; /* Tells apart workloads of one source. */
  const kiln_source* source;
  /* Every combination of these values and of the groups is a candidate. */
  const kiln_tuning_define* defines;
  size_t define_count;
  const uint64_t* groups; /* Three numbers for each. */
  size_t group_count;
  void* user;
  /* Clears `*worth_building` to leave a candidate out. */
  kiln_status (*constraint)(void* user, const kiln_candidate* candidate, int* worth_building);
  /* Gives the work to a recording queue. What it changes is put back after each trial. */
  kiln_status (*launch)(void* user, const kiln_queue* queue, const kiln_program* program,
                        const kiln_candidate* candidate);
  /* Called after the work has run once. Clears `*right` if the results are wrong. */
  kiln_status (*check)(void* user, const kiln_candidate* candidate, int* right);
  kiln_status (*progress)(void* user, const kiln_tuning_progress* progress);
  /* Text that stands for what `check` expects. A winner stored with another is not used. */
  const char* validation;
  double budget; /* No trial starts after so many seconds. 0 stands for 30. */
  int retune;    /* Search even if a winner is stored. */
} kiln_tuning_problem;

typedef struct kiln_tuning_result {
  kiln_candidate best;
  double seconds; /* Of one run of the work. */
  int stored;     /* The winner came from the disk, and nothing was run. */
  size_t untried; /* Candidates that the budget left out. */
  const kiln_trial* trials;
  size_t trial_count;
} kiln_tuning_result;

/* Gives the stored winner, or else searches and stores one. KILN_NOT_FOUND if none works. */
KILN_API kiln_status kiln_tune(const kiln_device* device, const kiln_tuning_problem* problem,
                               kiln_tuning_result** result);
/* Builds and runs nothing. KILN_NOT_FOUND if no winner is stored. */
KILN_API kiln_status kiln_find_tuned(const kiln_device* device, const kiln_tuning_problem* problem,
                                     kiln_tuning_result** result);

#ifdef __cplusplus
}
#endif

#endif
