#pragma once

#include <kiln/tuner.hpp>
#include <vector>

namespace kiln::detail {

/// The candidates that the constraint allows: the first one, then the rest in a fixed shuffled
/// order, so that a short budget still samples the whole space. Throws if there is none.
std::vector<Candidate> list_candidates(const TuningProblem& problem);

}  // namespace kiln::detail
