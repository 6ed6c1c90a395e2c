#include <fmt/format.h>

#include <algorithm>
#include <future>
#include <kiln/error.hpp>
#include <kiln/lbm/solver.hpp>
#include <limits>
#include <thread>

#include "memory.hpp"
#include "stepper.hpp"

namespace kiln::lbm {
namespace {

/// The kernels' `Moments` are four reals: the density less 1, and the velocity.
constexpr std::size_t moment_count = 4;

std::vector<Moments> to_moments(std::span<const double> reals) {
  std::vector<Moments> result;
  result.reserve(reals.size() / moment_count);
  for (std::size_t at = 0; at < reals.size(); at += moment_count) {
    result.push_back({1 + reals[at], {reals[at + 1], reals[at + 2], reals[at + 3]}});
  }
  return result;
}

/// Cuts a stretch into pieces whose copies take little memory.
std::vector<Stretch> chunks_of(const Stretch& whole) {
  constexpr std::int64_t most = 1 << 17;
  std::vector<Stretch> chunks;
  for (std::int64_t first = whole.first; first < whole.end(); first += most) {
    chunks.push_back({first, std::min(most, whole.end() - first)});
  }
  return chunks;
}

/// Leaves room for the work-items that round a launch up.
bool needs_wide_indices(const Setup& setup, int rank_count) {
  for (int rank = 0; rank < rank_count; ++rank) {
    const std::int64_t cells = cell_count(Slab(setup, rank, rank_count).size);
    if (cells > std::numeric_limits<std::uint32_t>::max() - 1024) return true;
  }
  return false;
}

/// Pairs take one more launch a step. They move solid cells for nothing, and a cell that is left to
/// a list moves its twin's bytes too, or beside a wall a whole cache line's.
bool wants_pairs(const Device& device, const Setup& setup, const Geometry& geometry,
                 const Options& options) {
  if (setup.precision != Precision::f16 || options.cell_lists) return false;
  if (options.pairs) return *options.pairs;
  const auto cells = double(geometry.flags.size());
  return !options.ranks->any(!device.info().is_gpu() || cells < 1 << 21 ||
                             double(std::ranges::count(geometry.flags, 0)) < 0.99 * cells);
}

}  // namespace

struct Solver::State {
  State(const Device& device, Setup problem, const Geometry& geometry, const Options& options)
      : setup(std::move(problem)),
        ranks(options.ranks),
        slab(setup, ranks->rank(), ranks->count()),
        operators(device, setup, *ranks,
                  options.wide_indices || needs_wide_indices(setup, ranks->count()),
                  wants_pairs(device, setup, geometry, options)),
        grid(operators, setup, slab, geometry.flags),
        queue(device.queue()) {
    if (setup.solid) {
      const auto cells = geometry.select(slab.owned, solid_flag | near_solid_flag, near_solid_flag);
      drag = {"drag", {0, std::ssize(cells)}, {}, grid.upload_indices(cells)};
    }
    prepare_steps(geometry);
    stepper.emplace(grid, setup, slab, geometry, options);
    if (setup.initially || setup.force != Vector{}) equilibrate();
  }

  void prepare_steps(const Geometry& geometry) {
    operators.prepare("collide");
    if (operators.pairs()) operators.prepare("collide_pairs");
    for (const ListedCells& list : geometry.listed) {
      if (ranks->any(!list.cells.empty())) operators.prepare(list.operator_name);
    }
    if (ranks->count() == 1) return;
    operators.prepare("pack");
    operators.prepare("unpack");
  }

  /// Without this the populations are zero, which is rest unless a force acts.
  void equilibrate() {
    operators.prepare("equilibrate");
    const std::vector<Stretch> chunks = chunks_of(slab.owned);
    const std::size_t threads = std::clamp(std::thread::hardware_concurrency(), 1U, 16U);
    std::vector<std::future<std::vector<double>>> started;
    for (std::size_t at = 0; at < chunks.size(); ++at) {
      while (started.size() < std::min(at + threads, chunks.size())) {
        started.push_back(
            std::async(std::launch::async, &State::initial_moments, this, chunks[started.size()]));
      }
      grid.launch(queue, phase(),
                  {"equilibrate", chunks[at], grid.upload_reals(started[at].get())});
    }
    stepper->share_edges(phase());
  }

  [[nodiscard]] std::vector<double> initial_moments(const Stretch& chunk) const {
    std::vector<double> reals(moment_count * chunk.count);
    for (std::int64_t at = 0; setup.initially && at < chunk.count; ++at) {
      const auto [density, velocity] = setup.initially(centre(slab.point(chunk.first + at)));
      reals[moment_count * at] = density - 1;
      std::ranges::copy(velocity, &reals[moment_count * at + 1]);
    }
    return reals;
  }

  [[nodiscard]] Phase phase() const { return phase_at(time); }

  [[nodiscard]] std::size_t cell_bytes() const {
    return direction_count(setup.lattice) * population_bytes(setup.precision);
  }

  /// `pack` or `unpack` for all directions, with room for the result.
  [[nodiscard]] Sweep packing(const std::string& name, const Stretch& chunk) const {
    return {.name = name,
            .stretch = chunk,
            .data = queue.device().allocate<std::byte>(chunk.count * cell_bytes()),
            .option = (1U << direction_count(setup.lattice)) - 1};
  }

  /// Goes through the domain in order: on the root all of it, elsewhere the rank's own part.
  void for_each_chunk(const std::function<void(int owner, const Stretch& local)>& visit) const {
    for (int owner = 0; owner < ranks->count(); ++owner) {
      if (!ranks->is_root() && owner != ranks->rank()) continue;
      const Stretch owned = Slab(setup, owner, ranks->count()).owned;
      for (const Stretch& chunk : chunks_of(owned)) visit(owner, chunk);
    }
  }

  /// Copies `bytes` from one rank to another. Both call it.
  void move(std::span<std::byte> bytes, int from, int to) const {
    if (from == to) return;
    ranks->rank() == from ? ranks->send(to, bytes) : ranks->receive(from, bytes);
  }

  Setup setup;
  std::shared_ptr<Ranks> ranks;
  Slab slab;
  Operators operators;
  Grid grid;
  Queue queue;
  Sweep drag;
  std::optional<Stepper> stepper;
  std::uint64_t time = 0;
};

Solver::Solver(const Device& device, Setup setup, const Options& options) {
  validate(setup);
  if (setup.precision == Precision::f64 && !device.info().fp64) {
    throw Error(ErrorCode::unsupported,
                fmt::format("{} has no doubles; use float, or another device", device.name()));
  }
  const MemoryNeed need(setup, options.ranks->count());
  need.check(device.info());
  try {
    const Geometry geometry(setup, Slab(setup, options.ranks->rank(), options.ranks->count()));
    state_ = std::make_unique<State>(device, std::move(setup), geometry, options);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::out_of_memory) throw;
    need.fail(fmt::format("{} does not have that much free ({})", device.name(), error.what()));
  } catch (const std::bad_alloc&) {
    need.fail("the host ran out of memory while preparing it");
  }
}

Solver::Solver(Solver&&) noexcept = default;
Solver& Solver::operator=(Solver&&) noexcept = default;
Solver::~Solver() = default;

const Setup& Solver::setup() const { return state_->setup; }
Ranks& Solver::ranks() const { return *state_->ranks; }
std::uint64_t Solver::time() const { return state_->time; }

Program Solver::program(const std::string& name) const {
  state_->operators.prepare(name);
  return state_->operators.program(name);
}

void Solver::step(std::uint64_t count) {
  state_->stepper->advance(state_->time, count);
  state_->time += count;
}

void Solver::finish() const { state_->queue.finish(); }

std::vector<Moments> Solver::probe(std::span<const Point> cells) const {
  State& state = *state_;
  state.operators.prepare("measure");
  std::vector<std::int64_t> owned;
  std::vector<std::size_t> places;
  for (std::size_t place = 0; place < cells.size(); ++place) {
    const auto [x, y, z] = cells[place];
    const Point& size = state.setup.size;
    if (std::min({x, y, z}) < 0 || x >= size[0] || y >= size[1] || z >= size[2]) {
      throw Error(ErrorCode::invalid_argument,
                  fmt::format("cell ({}, {}, {}) is outside the {} grid", x, y, z,
                              format_size(state.setup)));
    }
    if (const auto local = state.slab.find_owned(cells[place])) {
      owned.push_back(*local);
      places.push_back(place);
    }
  }
  const Sweep sweep{"measure", {0, std::ssize(owned)}, {}, state.grid.upload_indices(owned)};
  const auto own = state.grid.collect(state.phase(), sweep, moment_count * owned.size());

  std::vector<double> all(moment_count * cells.size());
  for (std::size_t at = 0; at < places.size(); ++at) {
    std::copy_n(&own[moment_count * at], moment_count, &all[moment_count * places[at]]);
  }
  state.ranks->sum(all);
  return to_moments(all);
}

void Solver::scan(const MomentsVisitor& visit) const {
  State& state = *state_;
  state.operators.prepare("measure");
  std::int64_t first = 0;
  state.for_each_chunk([&](int owner, const Stretch& chunk) {
    const std::size_t count = moment_count * chunk.count;
    std::vector<double> reals = owner == ranks().rank()
                                    ? state.grid.collect(state.phase(), {"measure", chunk}, count)
                                    : std::vector<double>(count);
    state.move(std::as_writable_bytes(std::span(reals)), owner, 0);
    if (ranks().is_root()) visit(first, to_moments(reals));
    first += chunk.count;
  });
}

std::vector<Moments> Solver::field() const {
  std::vector<Moments> all;
  scan([&](std::int64_t, auto part) { all.insert(all.end(), part.begin(), part.end()); });
  return all;
}

Vector Solver::obstacle_force() const {
  State& state = *state_;
  if (!state.setup.solid) return {};
  state.operators.prepare("drag");
  const auto parts = state.grid.collect(state.phase(), state.drag, 3 * state.drag.stretch.count);
  Vector total{};
  for (std::size_t at = 0; at < parts.size(); ++at) total.at(at % 3) += parts[at];
  state.ranks->sum(total);
  return total;
}

void Solver::export_populations(const BytesVisitor& take) const {
  State& state = *state_;
  state.operators.prepare("pack");
  state.for_each_chunk([&](int owner, const Stretch& chunk) {
    std::vector<std::byte> bytes(chunk.count * state.cell_bytes());
    if (owner == ranks().rank()) {
      const Sweep pack = state.packing("pack", chunk);
      state.grid.launch(state.queue, state.phase(), pack);
      pack.data.read_bytes(0, bytes);
    }
    state.move(bytes, owner, 0);
    if (ranks().is_root()) take(bytes);
  });
}

void Solver::import_populations(std::uint64_t time, const BytesVisitor& fill) {
  State& state = *state_;
  state.operators.prepare("unpack");
  state.time = time;
  state.for_each_chunk([&](int owner, const Stretch& chunk) {
    std::vector<std::byte> bytes(chunk.count * state.cell_bytes());
    if (ranks().is_root()) fill(bytes);
    state.move(bytes, 0, owner);
    if (owner == ranks().rank()) {
      const Sweep unpack = state.packing("unpack", chunk);
      unpack.data.write_bytes(0, bytes);
      state.grid.launch(state.queue, state.phase(), unpack);
    }
  });
  state.stepper->share_edges(state.phase());
}

}  // namespace kiln::lbm
