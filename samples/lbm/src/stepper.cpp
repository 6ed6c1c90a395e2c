#include "stepper.hpp"

#include <algorithm>

namespace kiln::lbm {
namespace {

/// The sweeps that advance the cells of each stretch of the grid by a step.
std::vector<std::vector<Sweep>> plan_sweeps(const Grid& grid, const std::vector<Stretch>& parts,
                                            const std::vector<ListedCells>& lists,
                                            bool collide_whole_grid) {
  std::vector<std::vector<Sweep>> plans(parts.size());
  if (collide_whole_grid) {
    for (std::size_t part = 0; part < parts.size(); ++part) {
      plans[part].push_back({"collide", parts[part]});
    }
  }
  for (const ListedCells& list : lists) {
    const RawBuffer data = grid.upload_reals(list.data);
    const RawBuffer cells = grid.upload_indices(list.cells);
    const auto position = [&](std::int64_t index) {
      return std::ranges::lower_bound(list.cells, index) - list.cells.begin();
    };
    for (std::size_t part = 0; part < parts.size(); ++part) {
      const std::int64_t first = position(parts[part].first);
      const Stretch stretch{first, position(parts[part].end()) - first};
      plans[part].push_back({list.operator_name, stretch, data, cells});
    }
  }
  return plans;
}

}  // namespace

Stepper::Stepper(const Grid& grid, const Setup& setup, const Slab& slab, const Geometry& geometry,
                 const Options& options)
    : queue_(grid.device().queue()) {
  const Device device = queue_.device();
  std::vector<ListedCells> lists = geometry.listed;
  const bool by_list = options.cell_lists || grid.pairs();
  if (by_list) {
    const int wanted = grid.pairs() ? unpaired_flag : 0;
    lists.push_back(
        {"collide", geometry.select(slab.owned, solid_flag | listed_flag | wanted, wanted)});
  }
  const std::int64_t low = slab.edges[0].end();
  const std::int64_t high = std::max(low, slab.edges[1].first);
  const auto plans = plan_sweeps(
      grid, {slab.edges[0], {low, high - low}, {high, slab.owned.end() - high}}, lists, !by_list);

  for (const Phase phase : {Phase::tick, Phase::tock}) {
    const auto record = [&](std::initializer_list<std::size_t> parts) {
      return device.record([&](const Queue& queue) {
        for (const std::size_t part : parts) {
          if (part == 1 && grid.pairs()) grid.launch_pairs(queue, phase);
          for (const Sweep& sweep : plans[part]) grid.launch(queue, phase, sweep);
        }
      });
    };
    steps_.at(std::size_t(phase)) = {.edges = record({0, 2}), .interior = record({1})};
  }

  if (options.ranks->count() > 1) {
    halo_.emplace(grid, setup, slab, *options.ranks);
  } else {
    pair_ = device.record([&](const Queue& queue) {
      for (const Step& step : steps_) queue.replay(step.interior);
    });
  }
}

void Stepper::advance(std::uint64_t time, std::uint64_t count) {
  for (const std::uint64_t end = time + count; time < end;) {
    const std::uint64_t pairs = (end - time) / 2;
    if (pair_ && pairs > 0 && phase_at(time + 1) == Phase::tick) {
      queue_.replay(pair_, pairs);
      time += 2 * pairs;
    } else {
      take_step(phase_at(++time));
    }
  }
}

void Stepper::take_step(Phase phase) {
  const Step& step = steps_.at(std::size_t(phase));
  if (!halo_) return queue_.replay(step.interior);
  queue_.replay(step.edges);
  halo_->start(phase);
  queue_.replay(step.interior);
  halo_->complete(phase);
}

void Stepper::share_edges(Phase phase) {
  if (!halo_) return;
  halo_->start(phase);
  halo_->complete(phase);
}

}  // namespace kiln::lbm
