#include "routines.hpp"

namespace kiln::blas {
namespace {

void launch_sum(Context& context, const Queue& queue, Index slices, Number alpha,
                const Block& parts, Number beta, const Block& c) {
  queue.launch(context.kernel({"sum_slices", {"sum_slices.cl"}}, "sum_slices"),
               at_least(c.rows, c.columns, c.count).group(group_items), c.rows, c.columns, slices,
               alpha.argument(), parts.buffer, parts.at, beta.argument(), c.buffer, c.at);
}

}  // namespace

void copy_matrix(Context& context, const Queue& queue, Number alpha, const Block& a,
                 const Block& b) {
  if (b.empty()) return;
  if (!b.is_column_major()) {
    return copy_matrix(context, queue, alpha, a.transposed(), b.transposed());
  }
  if (alpha.is(0)) return scale_output(context, queue, alpha, b);

  // A large square keeps more loads in flight, and a small one compiles sooner.
  const Index square = context.device.info().is_gpu() && context.element_bytes() == 4 ? 64 : 32;
  const Recipe recipe{"pad", {"pad.cl", "pad_transpose.cl"}, {{"SQUARE", square}}};
  queue.launch(context.kernel(recipe, a.is_column_major() ? "pad" : "pad_transpose"),
               {divide_up(b.rows, square) * group_items, divide_up(b.columns, square), b.count},
               alpha.argument(), int{a.conjugate}, a.rows, a.columns, a.buffer, a.at, b.rows,
               b.columns, b.buffer, b.at);
}

void scale_output(Context& context, const Queue& queue, Number beta, const Block& c) {
  if (!beta.is(1)) launch_sum(context, queue, 0, context.number(1), c, beta, c);
}

void sum_slices(Context& context, const Queue& queue, Index slices, Number alpha, Number beta,
                const Block& c, const SliceLaunch& launch) {
  const Block parts = context.scratch(c.rows, c.columns, c.count * slices);
  launch(context.number(1), context.number(0), parts);
  launch_sum(context, queue, slices, alpha, parts, beta, c);
}

}  // namespace kiln::blas
