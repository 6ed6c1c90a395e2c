#include "operators.hpp"

#include <algorithm>
#include <kiln/bundle.hpp>
#include <kiln/error.hpp>
#include <kiln/lbm/embedded.hpp>

namespace kiln::lbm {
namespace {

std::future<Program> build_once(const Device& device, const Source& source, Ranks& ranks) {
  if (ranks.count() == 1) return device.build_async(source);
  std::string bytes = ranks.is_root() ? Bundle().add(source, device).bytes() : "";
  bytes.resize(ranks.from_root(bytes.size()));
  ranks.broadcast(std::as_writable_bytes(std::span(bytes)));
  return std::async(std::launch::deferred, [=, bundle = Bundle::from_bytes(bytes)] {
    return bundle.build(device, source);
  });
}

bool is_built_in(const std::string& name) {
  const auto files = embedded_files();
  return std::ranges::find(files, name + ".cl", &EmbeddedFile::name) != files.end();
}

}  // namespace

Operators::Operators(Device device, const Setup& setup, Ranks& ranks, bool wide_indices, bool pairs)
    : device_(std::move(device)),
      setup_(setup),
      ranks_(ranks),
      wide_indices_(wide_indices),
      pairs_(pairs),
      gpu_(ranks.from_root(device_.info().is_gpu())) {
  for (const Region& region : setup.regions) {
    const auto& first = *std::ranges::find(setup.regions, region.name, &Region::name);
    if (is_built_in(region.name) || first.source != region.source) {
      throw Error(ErrorCode::invalid_argument,
                  "the name '" + region.name + "' is taken; give the region's operator another");
    }
  }
}

void Operators::prepare(const std::string& name) {
  if (!programs_.contains(name)) programs_[name] = build_once(device_, source(name), ranks_);
}

Source Operators::source(const std::string& name) const {
  const auto region = std::ranges::find(setup_.regions, name, &Region::name);
  if (region == setup_.regions.end() && !is_built_in(name)) {
    throw Error(ErrorCode::not_found, "there is no operator '" + name + "'");
  }
  const std::string file = name + ".cl";
  Source source = Source::string(embedded_file("lattice.cl"), "lattice.cl");
  source.add_string(embedded_file("pattern.cl"), "pattern.cl")
      .add_string(is_built_in(name) ? embedded_file(file) : region->source, file)
      .name("lbm-" + name)
      .define("Q", direction_count(setup_.lattice))
      .define("BITS", 8 * population_bytes(setup_.precision));
  if (wide_indices_) source.define("WIDE_INDEX");
  if (pairs_) source.define("PAIRS");
  if (gpu_) source.define("GPU");
  return source;
}

}  // namespace kiln::lbm
