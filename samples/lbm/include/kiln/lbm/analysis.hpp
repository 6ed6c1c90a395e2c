#pragma once

#include <kiln/lbm/cases.hpp>
#include <kiln/lbm/solver.hpp>
#include <optional>

// Numbers drawn from a flow. Every rank makes each call and gets the result.
namespace kiln::lbm {

/// Totals over the cells of fluid.
struct Summary {
  double mean_density = 1;
  double peak_speed = 0;  ///< Infinite if any cell holds a NaN.
  /// The relative L2 error of the velocity, if the case has an exact one.
  std::optional<double> error;
};

Summary summarise(const Solver& solver, const Case& flow);

struct ProfilePoint {
  double place;  ///< From 0 to 1 across the box.
  double value;  ///< Over the case's speed.
};

/// The velocity across a line through the middle of the box: u along y if `axis` is 1, and v along
/// x if it is 0. There is a point for each cell, and one for each wall.
std::vector<ProfilePoint> profile(const Solver& solver, const Case& flow, int axis);

/// The force on the obstacles as coefficients, 2 F / (U^2 L), for each cell of depth.
struct Load {
  std::uint64_t time;
  double drag;
  double lift;
};

Load measure_load(const Solver& solver, const Case& flow);

struct Shedding {
  double strouhal;
  double peak_drag;
  double peak_lift;
};

struct Wake {
  std::optional<Shedding> shedding;  ///< Of the last three cycles of the lift.
  std::string reason;                ///< Why there is none.
};

/// Finds shedding only if it has settled: the lift's last five cycles, and all in the last quarter
/// of `history`, are alike and are not sound. `history` is in order of time.
Wake judge_wake(std::span<const Load> history, const Case& flow);

/// `judge_wake` without the reason.
std::optional<Shedding> find_shedding(std::span<const Load> history, const Case& flow);

}  // namespace kiln::lbm
