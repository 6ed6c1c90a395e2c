#include <fmt/format.h>

#include <kiln/blas/embedded.hpp>

#include "gemm.hpp"

namespace kiln::blas {

TiledKernel tensor_kernel(Context& context, GemmSize size) {
  struct Shape {
    Index tile_m, tile_n, tile_k, warp_m, warp_n, stages, groups_per_unit;
  };
  const Shape shape =
      size == GemmSize::large ? Shape{128, 64, 16, 64, 32, 3, 2} : Shape{64, 64, 16, 32, 32, 3, 2};

  const auto build = [&context, shape](bool a_along_k, bool b_along_k) {
    const std::string expression =
        fmt::format("gemm_tensor<{}, {}, {}, {}, {}, {}, {}, {}>", shape.tile_m, shape.tile_n,
                    shape.tile_k, shape.warp_m, shape.warp_n, shape.stages, a_along_k, b_along_k);
    return context.kernel(expression, [&] {
      Source source = Source::string(embedded_file("gemm_tensor.cu"), "gemm_tensor.cu");
      return context.device.build(source.name_expression(expression)).kernel(expression);
    });
  };
  // Row-major tiles are the larger in shared memory.
  const Index stage_numbers = (shape.tile_m + shape.tile_n) * (shape.tile_k + 4);
  return {.tile_m = shape.tile_m,
          .tile_n = shape.tile_n,
          .tile_k = shape.tile_k,
          .items = shape.tile_m / shape.warp_m * shape.tile_n / shape.warp_n * 32,
          .groups_per_unit = shape.groups_per_unit,
          .staged = true,
          .build = build,
          .local_bytes = shape.stages * stage_numbers * context.element_bytes()};
}

}  // namespace kiln::blas
