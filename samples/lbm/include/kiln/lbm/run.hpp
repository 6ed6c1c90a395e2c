#pragma once

#include <kiln/error.hpp>
#include <kiln/lbm/cases.hpp>
#include <kiln/lbm/solver.hpp>
#include <optional>

namespace kiln::lbm {

/// How far a run is.
struct Status {
  std::uint64_t time = 0;
  /// Millions of cell updates a second, over all ranks, while stepping.
  double mlups = 0;
  /// The root mean square change of the velocity in one flow time, over the case's speed. A
  /// change of density counts as the speed of sound times as much.
  std::optional<double> residual;
  /// An estimate, for a flow that settles, from how fast the residual falls.
  std::optional<double> seconds_left;
};

/// Called whenever the time is a multiple of `period`, on every rank.
struct Observer {
  std::uint64_t period;
  std::function<void()> call;
};

struct Plan {
  /// The time to stop at. Without one, the run goes on until the residual is below `tolerance`.
  std::optional<std::uint64_t> end;
  double tolerance = 1e-5;
  std::vector<Observer> observers;
  /// Optional: called several times a second, on every rank. Returns false to stop them all.
  std::function<bool(const Status&)> progress;
};

enum class Ending {
  finished,
  converged,
  stalled,  ///< The residual has stopped falling: the flow is unsteady, or rounding limits it.
  stopped,  ///< By `Plan::progress`.
};

struct Outcome {
  Ending ending;
  Status status;
};

/// Steps `solver`, which holds `flow.setup`. If the flow diverges, throws `divergence` on every
/// rank.
Outcome run(Solver& solver, const Case& flow, const Plan& plan);

/// An `ErrorCode::execution_failed` that says `when` the flow diverged, and what would help.
Error divergence(std::string_view when);

}  // namespace kiln::lbm
