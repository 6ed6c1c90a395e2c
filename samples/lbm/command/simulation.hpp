#pragma once

#include "job.hpp"
#include "request.hpp"

namespace kiln::lbm {

/// Runs the flow that `request` describes, writes its files and reports on it.
void simulate(const Request& request, const Job& job, support::Context& context);

}  // namespace kiln::lbm
