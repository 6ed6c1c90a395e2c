// The tiles of gemm_tiled.cl: which are valid, which ship, and how better ones are found.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <kiln/error.hpp>
#include <random>

#include "gemm.hpp"

namespace kiln::blas {
namespace {

struct Tiles {
  Index tile_m, tile_n, tile_k, item_m, item_n, groups_per_unit;

  [[nodiscard]] Index items() const { return tile_m / item_m * (tile_n / item_n); }
};

struct TileField {
  const char* define;
  Index Tiles::* member;
};

constexpr auto tile_fields = std::to_array<TileField>({
    {"TILE_M", &Tiles::tile_m},
    {"TILE_N", &Tiles::tile_n},
    {"TILE_K", &Tiles::tile_k},
    {"ITEM_M", &Tiles::item_m},
    {"ITEM_N", &Tiles::item_n},
    {"GROUPS_PER_UNIT", &Tiles::groups_per_unit},
});

Tiles tiles_of(const Candidate& candidate) {
  Tiles tiles{};
  for (const auto& [define, member] : tile_fields) tiles.*member = candidate.number(define);
  return tiles;
}

Candidate candidate_of(const Tiles& tiles) {
  Candidate candidate;
  for (const auto& [define, member] : tile_fields) {
    candidate.defines[define] = std::to_string(tiles.*member);
  }
  return candidate;
}

/// Why gemm_tiled.cl cannot work with these tiles, or null if it can.
const char* flaw_of(const Context& context, const Tiles& t) {
  const auto in_range = [&](const TileField& field) {
    return t.*field.member >= 1 && t.*field.member <= 1024;
  };
  if (!std::ranges::all_of(tile_fields, in_range)) return "each must be from 1 to 1024";
  if (t.tile_m % t.item_m != 0 || t.tile_n % t.item_n != 0) return "items must divide the tile";
  if (t.item_m % context.pack != 0) return "ITEM_M must be whole packs";
  if (t.items() > context.device.info().max_group_size) return "the group is too large";
  if (!context.lockstep) return nullptr;

  if (t.item_n % context.pack != 0) return "ITEM_N must be whole packs";
  if (t.tile_n / t.item_n % 2 != 0 || t.tile_k % 2 != 0) return "items and columns go in pairs";
  const Index moved = t.items() * context.pack;
  if (t.tile_k % context.pack != 0 || moved % t.tile_k != 0 || moved % t.tile_m != 0 ||
      moved % t.tile_n != 0 || t.tile_m * t.tile_k % moved != 0 ||
      t.tile_n * t.tile_k % moved != 0) {
    return "the items must share the loading of a tile evenly";
  }
  const Index staged = 2 * t.tile_k * (t.tile_m + t.tile_n + 2 * context.pack);
  const bool fits = staged * context.type.size <= context.device.info().local_memory;
  return fits ? nullptr : "the tiles do not fit in local memory";
}

bool is_nvidia(const DeviceInfo& info) {
  return info.backend == "cuda" || info.driver.starts_with("NVIDIA");
}

Tiles shipped_tiles(const Context& context, GemmSize size) {
  // One row for elements of 4, 8 and 16 bytes.
  using Table = std::array<Tiles, 3>;
  constexpr Table large_nv{{{128, 128, 8, 8, 16, 2}, {128, 64, 8, 8, 8, 2}, {64, 64, 8, 4, 4, 2}}};
  constexpr Table medium_nv{{{128, 64, 16, 8, 8, 1}, {64, 64, 8, 8, 4, 2}, {32, 32, 8, 4, 2, 4}}};
  // AMD's compiler spills with those. `scripts/drivers compile` checks that it does not with these.
  constexpr Table large_gpu{{{128, 128, 8, 8, 8, 2}, {64, 64, 8, 4, 4, 2}, {32, 32, 8, 4, 2, 4}}};
  constexpr Table medium_gpu{{{64, 64, 8, 8, 4, 4}, {32, 32, 8, 4, 2, 4}, {32, 32, 8, 2, 2, 4}}};
  constexpr Table small_gpu{{{64, 64, 4, 8, 8, 4}, {32, 32, 4, 4, 4, 4}, {32, 32, 4, 4, 2, 4}}};
  // Twelve packs of sums, and their operands, fill the sixteen registers of AVX2.
  constexpr Table real_cpu{{{64, 48, 1, 16, 6, 2}, {32, 48, 1, 8, 6, 2}, {}}};
  constexpr Table complex_cpu{{{}, {32, 32, 1, 8, 4, 2}, {16, 32, 1, 4, 4, 2}}};

  const std::size_t row = context.type.size / 8;
  if (!context.lockstep) return (context.type.lanes == 1 ? real_cpu : complex_cpu).at(row);
  const DeviceInfo& info = context.device.info();
  const Table& large = is_nvidia(info) ? large_nv : large_gpu;
  const Table& medium = is_nvidia(info) ? medium_nv : medium_gpu;
  const Tiles best = (size == GemmSize::large ? large : medium).at(row);
  const bool discrete = info.type == DeviceType::discrete_gpu;
  return discrete && flaw_of(context, best) == nullptr ? best : small_gpu.at(row);
}

/// Each field's values to try, the shipped one first, so that the winner is never slower.
std::map<std::string, std::vector<std::string>> search_space(const Context& context,
                                                             GemmSize size) {
  const Tiles shipped = shipped_tiles(context, size);
  std::map<std::string, std::vector<std::string>> space;
  for (const auto& [define, member] : tile_fields) {
    const Index value = shipped.*member;
    std::vector<std::string>& values = space[define] = {std::to_string(value)};
    const bool matters = member == &Tiles::tile_k            ? context.lockstep
                         : member == &Tiles::groups_per_unit ? size == GemmSize::medium
                                                             : true;
    if (!matters) continue;
    values.push_back(std::to_string(value * 2));
    if (value % 2 == 0) values.push_back(std::to_string(value / 2));
  }
  return space;
}

/// All that identifies a stored result. The workload is a column-major A times a column-major B,
/// which covers both ways of staging a tile.
TuningProblem tuning_problem(const Context& context, GemmSize size) {
  return {.name = size == GemmSize::large ? "large" : "medium",
          .source = tiled_source(context, false, context.lockstep),
          .defines = search_space(context, size)};
}

/// Eighths from -1 to 1. Sums of their products are exact, so every right kernel gives the same.
Block exact_matrix(const Context& context, Index order, unsigned seed) {
  std::minstd_rand random(seed);
  const auto upload = [&]<class Real>(std::vector<Real> values) -> RawBuffer {
    for (Real& value : values) value = static_cast<Real>(random() % 17) / 8 - 1;
    RawBuffer buffer = context.device.allocate_bytes(values.size() * sizeof(Real), context.type);
    buffer.write_bytes(0, std::as_bytes(std::span(values)));
    return buffer;
  };
  const auto reals = static_cast<std::size_t>(order * order) * context.type.lanes;
  return {context.type.scalar == Scalar::f32 ? upload(std::vector<float>(reals))
                                             : upload(std::vector<double>(reals)),
          order,
          order,
          1,
          {0, 1, order, 0}};
}

std::vector<std::byte> bytes_of(const Block& block) {
  std::vector<std::byte> bytes(block.buffer.size_bytes());
  block.buffer.read_bytes(0, bytes);
  return bytes;
}

Index tuning_order(const Context& context, GemmSize size, const TuningOptions& options) {
  constexpr Index largest_order = 32768;
  const Index large = context.device.info().type == DeviceType::discrete_gpu ? 4096 : 1024;
  const Index order = options.order.value_or(size == GemmSize::large ? large : large / 4);
  if (order < 1 || order > largest_order) {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("tune: order is {}, but must be from 1 to {}", order, largest_order));
  }
  // Whole tiles for every candidate, so that B is read in the layout that the program is built for.
  return context.lockstep ? round_up(order, 256) : order;
}

/// `tiles` with the options' defines on top.
Candidate overridden(const Context& context, Candidate tiles) {
  for (const auto& [define, value] : context.options.tiles.defines) {
    if (!tiles.defines.contains(define)) {
      throw Error(ErrorCode::invalid_argument,
                  fmt::format("options.tiles: {} is none of {}", define, tiles.to_string()));
    }
    tiles.defines[define] = value;
  }
  if (const char* flaw = flaw_of(context, tiles_of(tiles))) {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("options.tiles: cannot use {}: {}", tiles.to_string(), flaw));
  }
  return tiles;
}

}  // namespace

Source tiled_source(const Context& context, bool a_along_k, bool b_along_k) {
  return context.source(
      {"gemm_tiled",
       {"gemm_tiled.cl"},
       {{"STAGED", context.lockstep}, {"A_ALONG_K", a_along_k}, {"B_ALONG_K", b_along_k}}});
}

TiledKernel portable_kernel(Context& context, const Candidate& tiles) {
  const auto build = [&context, tiles](bool a_along_k, bool b_along_k) {
    return context.kernel(fmt::format("{} {} {}", tiles.to_string(), a_along_k, b_along_k), [&] {
      const Source source = tiles.apply(tiled_source(context, a_along_k, b_along_k));
      return context.device.build(source).kernel("gemm_tiled");
    });
  };
  const Tiles t = tiles_of(tiles);
  return {t.tile_m, t.tile_n, t.tile_k, t.items(), t.groups_per_unit, context.lockstep, build};
}

Candidate tiles_in_use(Context& context, GemmSize size) {
  if (std::optional<Candidate> known = context.tiles(size)) return *std::move(known);
  const std::optional<TuningResult> tuned =
      find_tuned(context.device, tuning_problem(context, size));
  Candidate tiles =
      overridden(context, tuned ? tuned->best : candidate_of(shipped_tiles(context, size)));
  context.set_tiles(size, tiles);
  return tiles;
}

TuningResult tune_tiles(Context& context, GemmSize size, const TuningOptions& options) {
  const Index order = tuning_order(context, size, options);
  Product product{context.number(1), exact_matrix(context, order, 1),
                  exact_matrix(context, order, 2).transposed(), context.number(1),
                  exact_matrix(context, order, 3)};
  multiply_direct(context, context.device.queue(), product);
  const std::vector<std::byte> expected = bytes_of(product.c);
  product.c = exact_matrix(context, order, 3);

  TuningProblem problem = tuning_problem(context, size);
  problem.constraint = [&](const Candidate& candidate) {
    constexpr Index register_bytes = 512;
    const Tiles tiles = tiles_of(candidate);
    return flaw_of(context, tiles) == nullptr && (!context.lockstep || tiles.items() >= 64) &&
           tiles.item_m * tiles.item_n * context.element_bytes() <= register_bytes;
  };
  problem.launch = [&](const Queue& queue, const Program& program, const Candidate& candidate) {
    TiledKernel tiled = portable_kernel(context, candidate);
    tiled.build = [&](bool, bool) { return program.kernel("gemm_tiled"); };
    multiply_tiled(context, queue, product, tiled);
  };
  problem.check = [&](const Candidate&) { return bytes_of(product.c) == expected; };
  problem.budget = options.budget;
  problem.progress = options.progress;
  problem.retune = true;

  TuningResult result = kiln::tune(context.device, problem);
  context.set_tiles(size, overridden(context, result.best));
  return result;
}

}  // namespace kiln::blas
