#include "grid.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "geometry.hpp"

namespace kiln::lbm {
namespace {

/// Wider groups share fewer cache lines with each other, but fewer of them fit on a core.
constexpr std::uint32_t preferred_group_size = 256;

void launch_items(const Queue& queue, const Kernel& kernel, std::uint64_t count,
                  std::span<const Argument> arguments) {
  const std::uint32_t group_size = std::min(preferred_group_size, kernel.max_group_size());
  queue.launch_with(kernel, at_least(count).group(group_size), arguments);
}

template <class Narrow, class Wide>
RawBuffer upload_either(const Device& device, const std::vector<Wide>& values, bool wide) {
  if (wide) return device.upload(values).template as<std::byte>();
  return device.upload(std::vector<Narrow>(values.begin(), values.end())).template as<std::byte>();
}

}  // namespace

Grid::Grid(const Operators& operators, const Setup& setup, const Slab& slab,
           std::span<const std::uint8_t> flags)
    : operators_(operators),
      doubles_(setup.precision == Precision::f64),
      box_{std::uint32_t(slab.size[0]), std::uint32_t(slab.size[1]), std::uint32_t(slab.size[2]),
           slab.closed},
      fluid_{1 / setup.even_relaxation_time(), 1 / setup.odd_relaxation_time(), setup.force[0],
             setup.force[1], setup.force[2]},
      pairs_box_{box_[0], box_[1], box_[2]} {
  std::size_t cells = flags.size();
  if (pairs()) {
    pairs_box_.at(slab.axis) = (box_.at(slab.axis) + 1) / 2;
    pairs_fluid_ = upload_reals({fluid_.begin(), fluid_.end()});
    cells = 2 * slab.layer() * pairs_box_.at(slab.axis);  // An odd number of layers gets one more.
  }
  flags_ = device().allocate<std::uint8_t>(cells);
  flags_.fill(solid_flag);
  flags_.write(flags);
  const std::size_t bytes = cells * population_bytes(setup.precision);
  for (int direction = 0; direction < direction_count(setup.lattice); ++direction) {
    populations_.push_back(device().zeros<std::byte>(bytes));
  }
}

void Grid::launch(const Queue& queue, Phase phase, const Sweep& sweep) const {
  if (sweep.stretch.count == 0) return;
  const bool listed = !sweep.cells.empty();
  const Kernel kernel = operators_.program(sweep.name)
                            .kernel(fmt::format("{}{}_{}", sweep.name, listed ? "_cells" : "",
                                                phase == Phase::tick ? "tick" : "tock"));

  // An argument only borrows its value, so both widths are kept here.
  std::array<float, 5> rounded_fluid{};
  std::ranges::copy(fluid_, rounded_fluid.begin());
  const std::array<std::uint32_t, 2> narrow{std::uint32_t(sweep.stretch.first),
                                            std::uint32_t(sweep.stretch.count)};
  const std::array<std::uint64_t, 2> wide{std::uint64_t(sweep.stretch.first),
                                          std::uint64_t(sweep.stretch.count)};

  std::vector<Argument> arguments;
  const auto add = [&](const auto& values) {
    for (const auto& value : values) arguments.emplace_back(value);
  };
  add(populations_);
  arguments.emplace_back(flags_);
  arguments.push_back(sweep.data.empty() ? Argument(nullptr) : Argument(sweep.data));
  operators_.wide_indices() ? add(wide) : add(narrow);
  arguments.emplace_back(sweep.option);
  add(box_);
  doubles_ ? add(fluid_) : add(rounded_fluid);
  if (listed) arguments.emplace_back(sweep.cells);

  launch_items(queue, kernel, sweep.stretch.count, arguments);
}

void Grid::launch_pairs(const Queue& queue, Phase phase) const {
  const Kernel kernel =
      operators_.program("collide_pairs")
          .kernel(phase == Phase::tick ? "collide_pairs_tick" : "collide_pairs_tock");
  std::vector<Argument> arguments(populations_.begin(), populations_.end());
  arguments.emplace_back(flags_);
  for (const std::uint32_t& value : pairs_box_) arguments.emplace_back(value);
  arguments.emplace_back(pairs_fluid_);
  launch_items(queue, kernel, flags_.size() / 2, arguments);
}

RawBuffer Grid::upload_indices(const std::vector<std::int64_t>& indices) const {
  return upload_either<std::uint32_t>(device(), indices, operators_.wide_indices());
}

RawBuffer Grid::upload_reals(const std::vector<double>& values) const {
  return upload_either<float>(device(), values, doubles_);
}

std::vector<double> Grid::collect(Phase phase, Sweep sweep, std::size_t count) const {
  sweep.data = device().allocate<std::byte>(count * (doubles_ ? sizeof(double) : sizeof(float)));
  launch(device().queue(), phase, sweep);
  if (doubles_) return sweep.data.as<double>().read();
  const std::vector<float> values = sweep.data.as<float>().read();
  return {values.begin(), values.end()};
}

}  // namespace kiln::lbm
