#pragma once

#include "context.hpp"

// What the parts of GEMM share.
namespace kiln::blas {

/// C = alpha A B^T + beta C, with a column-major C. Storing B transposed gives A and B the same
/// form, with k columns, so that one piece of code serves both.
struct Product {
  Number alpha;
  Block a;
  Block b;
  Number beta;
  Block c;

  [[nodiscard]] Index depth() const { return a.columns; }
};

/// What the host must know of a kernel that works on whole tiles.
struct TiledKernel {
  Index tile_m;
  Index tile_n;
  Index tile_k;
  Index items;
  Index groups_per_unit;  ///< So many groups occupy a compute unit.
  bool staged;            ///< It can read operands of either layout where they lie.
  /// The kernel for these layouts.
  std::function<Kernel(bool a_along_k, bool b_along_k)> build;
  /// Local memory to give it at launch.
  Index local_bytes = 0;
};

void multiply_direct(Context& context, const Queue& queue, const Product& product);
void multiply_tiled(Context& context, const Queue& queue, const Product& product,
                    const TiledKernel& tiled);

/// gemm_tiled.cl, lacking only its tiles.
Source tiled_source(const Context& context, bool a_along_k, bool b_along_k);
/// gemm_tiled.cl with these tiles.
TiledKernel portable_kernel(Context& context, const Candidate& tiles);
/// gemm_tensor.cu.
TiledKernel tensor_kernel(Context& context, GemmSize size);

/// The tuned tiles, or else the shipped ones, with the options' on top.
Candidate tiles_in_use(Context& context, GemmSize size);
TuningResult tune_tiles(Context& context, GemmSize size, const TuningOptions& options);

}  // namespace kiln::blas
