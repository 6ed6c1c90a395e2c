#include "grid.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <kiln/lbm/embedded.hpp>

namespace kiln::lbm {
namespace {

constexpr std::uint32_t preferred_group_size = 128;

template <class Narrow, class Wide>
RawBuffer upload_either(const Device& device, const std::vector<Wide>& values, bool wide) {
  if (wide) return device.upload(values).template as<std::byte>();
  return device.upload(std::vector<Narrow>(values.begin(), values.end())).template as<std::byte>();
}

}  // namespace

Source kernel_source(const Setup& setup, bool wide_indices) {
  Source source;
  for (const char* file : {"lattice.cl", "pattern.cl", "operators.cl"}) {
    source.add_string(embedded_file(file), file);
  }
  for (const Region& region : setup.regions) source.add_string(region.source, region.name + ".cl");
  source.name("lbm")
      .define("Q", direction_count(setup.lattice))
      .define("BITS", 8 * population_bytes(setup.precision));
  if (wide_indices) source.define("WIDE_INDEX");
  return source;
}

Grid::Grid(Program program, const Setup& setup, const Slab& slab, bool wide_indices)
    : program_(std::move(program)),
      device_(program_.device()),
      doubles_(setup.precision == Precision::f64),
      wide_indices_(wide_indices),
      box_{std::uint32_t(slab.size[0]), std::uint32_t(slab.size[1]), std::uint32_t(slab.size[2]),
           slab.closed},
      fluid_{1 / setup.even_relaxation_time(), 1 / setup.odd_relaxation_time(), setup.force[0],
             setup.force[1], setup.force[2]},
      flags_(device_.allocate<std::uint8_t>(cell_count(slab.size))) {
  const std::size_t bytes = cell_count(slab.size) * population_bytes(setup.precision);
  for (int direction = 0; direction < direction_count(setup.lattice); ++direction) {
    populations_.push_back(device_.zeros<std::byte>(bytes));
  }
}

void Grid::launch(const Queue& queue, Phase phase, const Sweep& sweep) const {
  if (sweep.stretch.count == 0) return;
  const bool listed = !sweep.cells.empty();
  const Kernel kernel = program_.kernel(fmt::format("{}{}_{}", sweep.name, listed ? "_cells" : "",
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
  wide_indices_ ? add(wide) : add(narrow);
  arguments.emplace_back(sweep.option);
  add(box_);
  doubles_ ? add(fluid_) : add(rounded_fluid);
  if (listed) arguments.emplace_back(sweep.cells);

  const std::uint32_t group_size = std::min(preferred_group_size, kernel.max_group_size());
  queue.launch_with(kernel, at_least(sweep.stretch.count).group(group_size), arguments);
}

RawBuffer Grid::upload_indices(const std::vector<std::int64_t>& indices) const {
  return upload_either<std::uint32_t>(device_, indices, wide_indices_);
}

RawBuffer Grid::upload_reals(const std::vector<double>& values) const {
  return upload_either<float>(device_, values, doubles_);
}

std::vector<double> Grid::collect(Phase phase, Sweep sweep, std::size_t count) const {
  sweep.data = device_.allocate<std::byte>(count * (doubles_ ? sizeof(double) : sizeof(float)));
  launch(device_.queue(), phase, sweep);
  if (doubles_) return sweep.data.as<double>().read();
  const std::vector<float> values = sweep.data.as<float>().read();
  return {values.begin(), values.end()};
}

}  // namespace kiln::lbm
