#include "memory.hpp"

#include <fmt/format.h>

#include <cmath>
#include <kiln/error.hpp>
#include <kiln/support/text.hpp>

namespace kiln::lbm {
namespace {

std::string format_memory(double bytes) {
  return bytes < 1e18 ? support::format_bytes(std::uint64_t(bytes))
                      : fmt::format("{:.3g} bytes", bytes);
}

}  // namespace

MemoryNeed::MemoryNeed(const Setup& setup, int rank_count)
    : grid_(fmt::format("{} a {} {} grid in {}",
                        rank_count == 1 ? "the whole of" : "each rank's part of",
                        format_size(setup), name(setup.lattice), name(setup.precision))),
      remedy_(fmt::format("use a smaller grid, {}or more ranks with a device each",
                          setup.precision == Precision::f16 ? "" : "a lower precision, ")) {
  const auto layers = double(setup.size.at(dimensions(setup.lattice) - 1));
  const double layer =
      double(setup.size[0]) * double(setup.size[1]) * double(setup.size[2]) / layers;
  const double cells = layer * (std::ceil(layers / rank_count) + (rank_count > 1 ? 2 : 0));
  buffer_bytes_ = cells * double(population_bytes(setup.precision));
  total_bytes_ = buffer_bytes_ * direction_count(setup.lattice) + cells;
}

void MemoryNeed::check(const DeviceInfo& device) const {
  if (total_bytes_ > double(device.memory)) {
    fail(fmt::format("{} has {}", device.name, support::format_bytes(device.memory)));
  }
  if (buffer_bytes_ > double(device.max_allocation)) {
    fail(fmt::format("{} allows buffers of {}, where each direction takes {}", device.name,
                     support::format_bytes(device.max_allocation), format_memory(buffer_bytes_)));
  }
}

void MemoryNeed::fail(const std::string& problem) const {
  throw Error(ErrorCode::out_of_memory,
              fmt::format("{} needs {} of device memory, but {}; {}", grid_,
                          format_memory(total_bytes_), problem, remedy_));
}

}  // namespace kiln::lbm
