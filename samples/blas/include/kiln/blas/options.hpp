#pragma once

#include <cstdint>
#include <functional>
#include <kiln/tuner.hpp>
#include <optional>

namespace kiln::blas {

enum class GemmKernel {
  automatic,     ///< Whichever of the others suits the shape and the device.
  direct,        ///< Reads any operands where they lie. For small and thin products.
  tiled,         ///< Works on whole tiles, and first pads the operands that need it.
  tensor_cores,  ///< As `tiled`, in CUDA C++. Only for `double` on GPUs with FP64 tensor cores.
};

/// The tiled kernel has a set of tile sizes for each of these.
enum class GemmSize {
  medium,  ///< Large tiles would leave much of the device idle.
  large,
};

/// For experiments and tests; the defaults suit applications.
struct Options {
  GemmKernel gemm_kernel = GemmKernel::automatic;
  /// Defines of the tiled kernel that replace the shipped or tuned ones.
  Candidate tiles;
  /// The most bytes that GEMM's scratch copies may take; a larger product is done in parts.
  /// Default: a sixteenth of the device's memory.
  std::optional<std::uint64_t> workspace_bytes;
};

struct TuningOptions {
  Seconds budget{30};
  /// The order of the square matrices to time. Default: one that is typical of the `GemmSize`.
  std::optional<std::int64_t> order;
  std::function<void(const TuningProgress&)> progress;
};

}  // namespace kiln::blas
