#include "context.hpp"

#include <fmt/format.h>

#include <kiln/blas/embedded.hpp>
#include <kiln/error.hpp>

namespace kiln::blas {
namespace {

Index count_units(const DeviceInfo& info) {
  if (info.compute_units != 0) return info.compute_units;
  return info.type == DeviceType::discrete_gpu ? 128 : 8;
}

/// Other NVIDIA GPUs accept the same instructions, but run them no faster than plain arithmetic.
bool has_fp64_tensor_cores(const DeviceInfo& info) {
  return info.accepts(language::cuda) &&
         (info.target == "sm_80" || info.target == "sm_90" || info.target == "sm_100");
}

}  // namespace

Context::Context(Device on, Type element, Options chosen)
    : device(std::move(on)),
      type(element),
      options(std::move(chosen)),
      lockstep(device.info().type != DeviceType::cpu || device.info().backend == "spirv"),
      pack((lockstep ? 16 : 32) / element_bytes()),
      team(lockstep ? group_items : 1),
      units(count_units(device.info())),
      tensor_cores(type == type_of<double> && has_fp64_tensor_cores(device.info())) {
  if (type.scalar == Scalar::f64 && !device.info().fp64) {
    throw Error(
        ErrorCode::unsupported,
        fmt::format("{} has no double precision; use float or another device", device.name()));
  }
  if (options.gemm_kernel == GemmKernel::tensor_cores && !tensor_cores) {
    throw Error(ErrorCode::unsupported,
                fmt::format("the tensor-core kernel needs real doubles and a CUDA device with FP64 "
                            "tensor cores, not {} on {}",
                            type.name(), device.info().selector));
  }
}

bool Context::has_packed_columns(const Block& block) const {
  const auto view_start = static_cast<Index>(block.buffer.offset_bytes());
  const Index start_bytes = view_start + block.at.first * element_bytes();
  return block.at.row == 1 && start_bytes % (pack * element_bytes()) == 0 &&
         block.at.column % pack == 0 && block.at.batch % pack == 0;
}

Block Context::scratch(Index rows, Index columns, Index count) const {
  // Columns a power of two apart would compete for the same sets of a CPU's caches.
  const Index cache_line = 64 / element_bytes();
  const Index step =
      lockstep ? round_up(rows, pack) : (divide_up(rows, cache_line) | 1) * cache_line;
  const auto bytes = static_cast<std::size_t>(step * columns * count * element_bytes());
  return {device.allocate_bytes(bytes, type), rows, columns, count, {0, 1, step, step * columns}};
}

Source Context::source(const Recipe& recipe) const {
  Source source = Source::string(embedded_file("common.cl"), "common.cl");
  for (const std::string_view piece : recipe.pieces) source.add_string(embedded_file(piece), piece);
  for (const auto& [name, value] : recipe.defines) source.define(name, value);
  return source.name(fmt::format("blas-{}-{}", recipe.name, type.name()))
      .define("PRECISION", 8 * info(type.scalar).size)
      .define("COMPLEX", type.lanes - 1)
      .define("LANES", pack * type.lanes)
      .define("GROUP", group_items)
      .define("TEAM", team);
}

Kernel Context::kernel(const Recipe& recipe, std::string_view name) {
  return kernel(recipe.name + ' ' + std::string(name),
                [&] { return device.build(source(recipe)).kernel(name); });
}

Kernel Context::kernel(const std::string& key, const std::function<Kernel()>& build) {
  std::unique_lock lock(mutex_);
  if (const auto found = kernels_.find(key); found != kernels_.end()) return found->second;
  lock.unlock();  // Other routines go on meanwhile, and Kiln compiles a program only once.
  Kernel built = build();
  lock.lock();
  return kernels_.emplace(key, std::move(built)).first->second;
}

std::optional<Candidate> Context::tiles(GemmSize size) const {
  const std::scoped_lock lock(mutex_);
  const auto found = tiles_.find(size);
  return found == tiles_.end() ? std::nullopt : std::optional(found->second);
}

void Context::set_tiles(GemmSize size, Candidate tiles) {
  const std::scoped_lock lock(mutex_);
  tiles_[size] = std::move(tiles);
}

}  // namespace kiln::blas
