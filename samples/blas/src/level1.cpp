#include <algorithm>

#include "routines.hpp"

namespace kiln::blas {
namespace {

/// How many whole packs the kernels can take from the start of both vectors.
Index count_packs(const Context& context, const Block& x, const Block& y) {
  const bool packed = context.has_packed_columns(x) && context.has_packed_columns(y);
  return packed ? x.rows / context.pack : 0;
}

/// Launches a kernel that is built on elementwise.cl.
template <class... Arguments>
void launch_elementwise(Context& context, const Queue& queue, const std::string& name, Index n,
                        Index packs, const Arguments&... arguments) {
  const Index streams = context.lockstep ? 1 : 3;  // Four would often share cache sets.
  const Index span = packs / streams;
  const Recipe recipe{name, {"elementwise.cl", name + ".cl"}, {{"STREAMS", streams}}};
  const Index items = span + (n - span * streams * context.pack);
  // The largest groups stream a long vector a little faster.
  const Kernel kernel = context.kernel(recipe, name);
  const bool is_long = context.device.info().is_gpu() && items > context.units * 8192;
  const Index group = is_long ? std::min<Index>(1024, kernel.max_group_size()) : group_items;
  queue.launch(kernel, at_least(items).group(group), n, span, arguments...);
}

}  // namespace

void axpy(Context& context, const Queue& queue, Number alpha, const Block& x, const Block& y) {
  if (x.empty() || alpha.is(0)) return;
  launch_elementwise(context, queue, "axpy", x.rows, count_packs(context, x, y), alpha.argument(),
                     x.buffer, x.at.first, x.at.row, y.buffer, y.at.first, y.at.row);
}

void scal(Context& context, const Queue& queue, Number alpha, const Block& x) {
  if (x.empty() || alpha.is(1)) return;
  launch_elementwise(context, queue, "scal", x.rows, count_packs(context, x, x), alpha.argument(),
                     x.buffer, x.at.first, x.at.row);
}

void copy(Context& context, const Queue& queue, const Block& x, const Block& y) {
  if (x.empty()) return;
  launch_elementwise(context, queue, "copy", x.rows, count_packs(context, x, y), x.buffer,
                     x.at.first, x.at.row, y.buffer, y.at.first, y.at.row);
}

void reduce(Context& context, const Queue& queue, const std::string& name, const Block& x,
            const Block& y, const Block& result) {
  constexpr Index most_teams = 4096;
  constexpr std::size_t largest_partial = 3 * sizeof(double);
  const Recipe recipe{name, {name + ".cl", "reduce.cl"}};

  // The order of the sum depends on the operands' size and alignment alone.
  const Index packs = count_packs(context, x, y);
  const Index loads = packs > 0 ? packs : x.rows;
  const Index shortest_loop = context.lockstep ? 4 : 2048;
  const Index share = context.team * std::clamp(divide_up(loads, context.team * most_teams),
                                                shortest_loop, longest_loop);
  const Index teams = divide_up(loads, share);

  const RawBuffer partials = context.device.allocate_bytes((teams + 1) * largest_partial);
  if (teams > 0) {
    queue.launch(context.kernel(recipe, "reduce_shares"), teams * context.team, x.rows, packs,
                 share, int{x.conjugate}, x.buffer, x.at.first, x.at.row, y.buffer, y.at.first,
                 y.at.row, partials);
  }
  queue.launch(context.kernel(recipe, "reduce_partials"), context.team, teams, partials,
               result.buffer, result.at.first);
}

}  // namespace kiln::blas
