#include <algorithm>

#include "routines.hpp"

namespace kiln::blas {
namespace {

/// How many whole packs the kernels can take from the start of both vectors.
Index count_packs(const Context& context, const Block& x, const Block& y) {
  const bool packed = context.has_packed_columns(x) && context.has_packed_columns(y);
  return packed ? x.rows / context.pack : 0;
}

/// A work-item for each pack, and one for each number after them.
Range vector_range(const Context& context, Index n, Index packs) {
  return at_least(n - packs * (context.pack - 1)).group(group_items);
}

}  // namespace

void axpy(Context& context, const Queue& queue, Number alpha, const Block& x, const Block& y) {
  if (x.empty() || alpha.is(0)) return;
  const Index packs = count_packs(context, x, y);
  queue.launch(context.kernel({"axpy", {"axpy.cl"}}, "axpy"), vector_range(context, x.rows, packs),
               x.rows, packs, alpha.argument(), x.buffer, x.at.first, x.at.row, y.buffer,
               y.at.first, y.at.row);
}

void scal(Context& context, const Queue& queue, Number alpha, const Block& x) {
  if (x.empty() || alpha.is(1)) return;
  const Index packs = count_packs(context, x, x);
  queue.launch(context.kernel({"scal", {"scal.cl"}}, "scal"), vector_range(context, x.rows, packs),
               x.rows, packs, alpha.argument(), x.buffer, x.at.first, x.at.row);
}

void copy(Context& context, const Queue& queue, const Block& x, const Block& y) {
  if (x.empty()) return;
  const Index packs = count_packs(context, x, y);
  queue.launch(context.kernel({"copy", {"copy.cl"}}, "copy"), vector_range(context, x.rows, packs),
               x.rows, packs, x.buffer, x.at.first, x.at.row, y.buffer, y.at.first, y.at.row);
}

void reduce(Context& context, const Queue& queue, std::string_view piece, const Block& x,
            const Block& y, const Block& result) {
  constexpr Index most_teams = 4096;
  constexpr std::size_t largest_partial = 3 * sizeof(double);
  const Recipe recipe{std::string(piece.substr(0, piece.find('.'))), {piece, "reduce.cl"}};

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
