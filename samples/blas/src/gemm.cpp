#include "gemm.hpp"

#include <algorithm>
#include <kiln/error.hpp>

#include "routines.hpp"

namespace kiln::blas {
namespace {

/// How k is cut up among groups, when C alone gives too few of them to occupy the device.
struct Slicing {
  Index share;
  Index slices;
};

Slicing slice_depth(Index depth, Index tile_k, Index groups, Index wanted_groups) {
  constexpr Index thinnest = 128;
  const Index slices = std::max<Index>(1, std::min(wanted_groups / groups, depth / thinnest));
  const Index share = round_up(divide_up(depth, slices), tile_k);
  return {share, divide_up(depth, share)};
}

Index count_tiles(const Block& c, Index tile_m, Index tile_n) {
  return divide_up(c.rows, tile_m) * divide_up(c.columns, tile_n) * c.count;
}

/// The operand itself if the kernel can read it, or else a column-major copy with whole tiles.
Block whole_tiles(Context& context, const Queue& queue, const Block& operand, Index tile_rows,
                  const TiledKernel& tiled) {
  const bool whole = operand.rows % tile_rows == 0 && operand.columns % tiled.tile_k == 0;
  const bool packed =
      context.has_packed_columns(operand) || context.has_packed_columns(operand.transposed());
  if (tiled.staged && whole && packed && !operand.conjugate) return operand;

  const bool shared = operand.at.batch == 0;
  Block padded =
      context.scratch(round_up(operand.rows, tile_rows), round_up(operand.columns, tiled.tile_k),
                      shared ? 1 : operand.count);
  copy_matrix(context, queue, context.number(1), operand, padded);
  if (shared) padded.at.batch = 0;
  return padded;
}

/// Whether padding and whole tiles would cost more than the tiled kernel gains.
bool suits_direct(const Context& context, const Product& product) {
  const Block& c = product.c;
  const Index shortest_side = context.lockstep ? 33 : 8;
  const Index least_work = Index{1} << (context.device.info().is_gpu() ? 24 : 18);
  return std::min(c.rows, c.columns) < shortest_side ||
         c.rows * c.columns * c.count < least_work / product.depth();
}

/// The elements of C that the device has room for in all the rounds that the tiles take.
Index rounds_area(const Context& context, const Block& c, const TiledKernel& tiled) {
  const Index tiles = count_tiles(c, tiled.tile_m, tiled.tile_n);
  return round_up(tiles, context.units * tiled.groups_per_unit) * tiled.tile_m * tiled.tile_n;
}

/// Large tiles are some 8% faster, unless they are largely padding or leave units idle.
TiledKernel choose_tiled(Context& context, const Block& c, bool tensor_cores) {
  const auto of_size = [&](GemmSize size) {
    return tensor_cores ? tensor_kernel(context, size)
                        : portable_kernel(context, tiles_in_use(context, size));
  };
  const TiledKernel large = of_size(GemmSize::large);
  const TiledKernel medium = of_size(GemmSize::medium);
  const bool enough = count_tiles(c, large.tile_m, large.tile_n) >= context.units;
  const bool faster = 100 * rounds_area(context, c, large) <= 108 * rounds_area(context, c, medium);
  return enough && faster ? large : medium;
}

void multiply_whole(Context& context, const Queue& queue, const Product& product) {
  const GemmKernel wanted = context.options.gemm_kernel;
  const bool automatic = wanted == GemmKernel::automatic;
  if (automatic ? suits_direct(context, product) : wanted == GemmKernel::direct) {
    return multiply_direct(context, queue, product);
  }
  if (wanted != GemmKernel::tiled && context.tensor_cores) {
    try {
      return multiply_tiled(context, queue, product, choose_tiled(context, product.c, true));
    } catch (const Error& error) {
      // CUDA C++ needs NVRTC, which a machine with only the driver lacks. C is still untouched.
      if (!automatic || error.code() != ErrorCode::unavailable) throw;
      context.tensor_cores = false;
    }
  }
  multiply_tiled(context, queue, product, choose_tiled(context, product.c, false));
}

/// Whether scratch copies of all three operands would pass their limit, or the groups the 65,535
/// that a CUDA C++ kernel may have in its second and third dimension.
bool is_too_large(const Context& context, const Product& product) {
  constexpr Index most_groups = 65535;
  const Block& c = product.c;
  if (c.count > most_groups || c.columns / 32 > most_groups) return true;

  const DeviceInfo& info = context.device.info();
  const std::uint64_t limit =
      context.options.workspace_bytes.value_or(std::min(info.memory / 16, info.max_allocation / 2));
  const Index elements = (c.rows + c.columns) * product.depth() + c.rows * c.columns;
  return elements > static_cast<Index>(limit / context.type.size) / c.count;
}

/// Halves the product until it is small enough. The cuts fall between tiles.
void multiply_in_parts(Context& context, const Queue& queue, const Product& whole) {
  constexpr Index cut_step = 256;
  const auto& [alpha, a, b, beta, c] = whole;
  const Index longest = c.count > 1 ? c.count : std::max(c.rows, c.columns);
  if (!is_too_large(context, whole) || (c.count == 1 && longest <= cut_step)) {
    return multiply_whole(context, queue, whole);
  }
  const Index half = round_up(longest / 2, c.count > 1 ? 1 : cut_step);
  for (const auto& [first, size] : {std::pair{Index{0}, half}, std::pair{half, longest - half}}) {
    Product part = whole;
    if (c.count > 1) {
      part.a = a.with_matrices(first, size);
      part.b = b.with_matrices(first, size);
      part.c = c.with_matrices(first, size);
    } else if (c.rows == longest) {
      part.a = a.with_rows(first, size);
      part.c = c.with_rows(first, size);
    } else {
      part.b = b.with_rows(first, size);
      part.c = c.with_columns(first, size);
    }
    multiply_in_parts(context, queue, part);
  }
}

}  // namespace

void multiply_direct(Context& context, const Queue& queue, const Product& product) {
  constexpr Index tile = 32;
  const Recipe recipe{"gemm_direct", {"gemm_direct.cl"}, {{"TILE", tile}}};
  const Block& a = product.a;
  const Block& b = product.b;
  const Block& c = product.c;
  const Slicing cut =
      slice_depth(product.depth(), 16, count_tiles(c, tile, tile), 4 * context.units);

  const auto launch = [&](Number alpha, Number beta, const Block& out) {
    queue.launch(context.kernel(recipe, "gemm_direct"),
                 {divide_up(c.rows, tile) * group_items, divide_up(c.columns, tile), out.count},
                 c.rows, c.columns, product.depth(), cut.share, cut.slices, alpha.argument(),
                 a.buffer, a.at, int{a.conjugate}, b.buffer, b.at, int{b.conjugate},
                 beta.argument(), out.buffer, out.at);
  };
  if (cut.slices == 1) return launch(product.alpha, product.beta, c);
  sum_slices(context, queue, cut.slices, product.alpha, product.beta, c, launch);
}

void multiply_tiled(Context& context, const Queue& queue, const Product& product,
                    const TiledKernel& tiled) {
  const Block a = whole_tiles(context, queue, product.a, tiled.tile_m, tiled);
  const Block b = whole_tiles(context, queue, product.b, tiled.tile_n, tiled);
  const Block& c = product.c;
  const Kernel kernel = tiled.build(!a.is_column_major(), !b.is_column_major());
  const Slicing cut =
      slice_depth(a.columns, tiled.tile_k, count_tiles(c, tiled.tile_m, tiled.tile_n),
                  context.units * tiled.groups_per_unit);

  const auto launch = [&](Number alpha, Number beta, const Block& out) {
    Range range(a.rows / tiled.tile_m * tiled.items, b.rows / tiled.tile_n, out.count);
    queue.launch(kernel, range.group(tiled.items).local_memory(tiled.local_bytes), c.rows,
                 c.columns, a.columns, cut.share, cut.slices, alpha.argument(), a.buffer, a.at,
                 b.buffer, b.at, beta.argument(), out.buffer, out.at);
  };
  // The kernel writes whole packs. If C cannot take them, they go through a scratch matrix.
  if (cut.slices == 1 && context.has_packed_columns(c) && c.rows % context.pack == 0) {
    return launch(product.alpha, product.beta, c);
  }
  sum_slices(context, queue, cut.slices, product.alpha, product.beta, c, launch);
}

void gemm(Context& context, const Queue& queue, Number alpha, const Block& a, const Block& b,
          Number beta, const Block& c) {
  if (c.empty()) return;
  if (!c.is_column_major()) {
    return gemm(context, queue, alpha, b.transposed(), a.transposed(), beta, c.transposed());
  }
  if (alpha.is(0) || a.empty()) return scale_output(context, queue, beta, c);

  if (context.options.gemm_kernel == GemmKernel::automatic && c.count == 1) {
    if (c.columns == 1 && !b.conjugate) return gemv(context, queue, alpha, a, b, beta, c);
    if (c.rows == 1 && !a.conjugate) {
      return gemv(context, queue, alpha, b.transposed(), a.transposed(), beta, c.transposed());
    }
  }

  // A long k is taken in passes. On a CPU, a pass's columns of one tile fit in the cache.
  const Index deepest = context.lockstep ? longest_loop : 512;
  for (Index first = 0; first < a.columns; first += deepest) {
    const Index depth = std::min(deepest, a.columns - first);
    multiply_in_parts(
        context, queue,
        {alpha, a.with_columns(first, depth), b.transposed().with_columns(first, depth),
         first == 0 ? beta : context.number(1), c});
  }
}

}  // namespace kiln::blas
