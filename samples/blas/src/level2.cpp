#include <algorithm>
#include <bit>

#include "routines.hpp"

namespace kiln::blas {
namespace {

/// STRIP in gemv.cl. A CPU wants to read several cache lines of a column before it moves on.
Index strip_of(const Context& context) { return context.lockstep ? 1 : 64; }

/// How gemv.cl is to cover a matrix.
struct GemvPlan {
  std::string_view kernel;
  bool aligned;
  Index width;         ///< The items of a team that lie side by side in memory.
  Index teams;         ///< Enough for all rows.
  Index step_columns;  ///< The columns that a team takes in one step.
};

Index width_for(const Context& context, Index wanted) {
  return static_cast<Index>(std::bit_ceil<std::uint64_t>(std::min(wanted, context.team)));
}

GemvPlan plan_by_rows(const Context& context, const Block& a, const Block& x) {
  const bool aligned = context.has_packed_columns(a.transposed()) && context.has_packed_columns(x);
  const Index width = width_for(context, divide_up(a.columns, 8 * context.pack));
  return {"gemv_by_rows", aligned, width, divide_up(a.rows * width, context.team),
          width * context.pack};
}

GemvPlan plan_by_columns(const Context& context, const Block& a) {
  const Index strips = divide_up(a.rows, strip_of(context) * context.pack);
  const Index widest = std::max<Index>(16, context.team / a.columns);
  const Index width = width_for(context, std::min(strips, widest));
  return {"gemv_by_columns", context.has_packed_columns(a), width, divide_up(strips, width),
          context.team / width};
}

/// The columns in a slice: few enough that the teams occupy the device and their loops stay short.
Index share_of(const Context& context, const GemvPlan& plan, Index columns) {
  const Index slices = std::max<Index>(1, context.units * (context.lockstep ? 16 : 4) / plan.teams);
  const Index steps = divide_up(columns, slices * plan.step_columns);
  const Index fewest_steps = context.lockstep ? 16 : 256;
  return plan.step_columns * std::clamp(steps, fewest_steps, longest_loop / context.pack);
}

}  // namespace

void gemv(Context& context, const Queue& queue, Number alpha, const Block& a, const Block& x,
          Number beta, const Block& y) {
  if (a.empty()) return;
  if (alpha.is(0)) return scale_output(context, queue, beta, y);

  const Recipe recipe{"gemv", {"gemv.cl"}, {{"STRIP", strip_of(context)}}};
  const bool by_rows = a.at.column == 1 && (a.at.row != 1 || a.rows == 1);
  const GemvPlan plan = by_rows ? plan_by_rows(context, a, x) : plan_by_columns(context, a);
  const Index share = share_of(context, plan, a.columns);
  const Index slices = divide_up(a.columns, share);

  const auto launch = [&](Number factor, Number old_factor, const Block& out) {
    queue.launch(context.kernel(recipe, plan.kernel), {plan.teams * context.team, slices}, a.rows,
                 a.columns, share, std::countr_zero(static_cast<std::uint64_t>(plan.width)),
                 int{plan.aligned}, int{a.conjugate}, factor.argument(), a.buffer, a.at, x.buffer,
                 x.at, old_factor.argument(), out.buffer, out.at);
  };
  if (slices == 1) return launch(alpha, beta, y);
  sum_slices(context, queue, slices, alpha, beta, y, launch);
}

void ger(Context& context, const Queue& queue, Number alpha, const Block& x, const Block& y,
         const Block& a) {
  if (a.empty() || alpha.is(0)) return;
  if (!a.is_column_major()) return ger(context, queue, alpha, y, x, a.transposed());

  constexpr Index item_columns = 4;
  const Recipe recipe{"ger", {"ger.cl"}, {{"COLUMNS", item_columns}}};
  queue.launch(context.kernel(recipe, "ger"),
               at_least(a.rows, divide_up(a.columns, item_columns)).group(64, group_items / 64),
               a.rows, a.columns, alpha.argument(), x.buffer, x.at, int{x.conjugate}, y.buffer,
               y.at, int{y.conjugate}, a.buffer, a.at);
}

}  // namespace kiln::blas
