#include <fmt/format.h>

#include "startup.hpp"

namespace kiln::bench::startup {
namespace {

void compare_hits(Run& run, const Device& device, const Source& source, const ScratchCache& large,
                  const ScratchCache& small, const std::string& name) {
  const auto in = [&](const ScratchCache& cache) -> Sample {
    return [&] {
      cache.use();
      return 1e3 * build_seconds(device, source, Origin::disk);
    };
  };
  run.compare({name, "ms", 0, 0, "among 10 entries", Better::lower}, in(large), in(small), 21);
}

/// The test suite's mock backend compiles in no time, which leaves the store. Enough programs are
/// stored to make the full cache evict, so the mean includes that.
void compare_stores(Run& run, const ScratchCache& large, const ScratchCache& small,
                    std::size_t entries, const std::string& name) {
  const std::filesystem::path plugin = build_path("lib/test-plugins/kiln-mock.so");
  if (!std::filesystem::exists(plugin)) return Run::skip("stores: there is no " + plugin.string());
  const Device device = open_device(load_plugin(plugin));
  int made = 0;
  const auto mean_ms = [&](const ScratchCache& cache, std::size_t count) {
    cache.use();
    double total = 0;
    for (std::size_t i = 0; i < count; ++i) {
      total += build_seconds(device, Source::string(std::to_string(++made)), Origin::compiled);
    }
    return 1e3 * total / static_cast<double>(count);
  };
  // A build stores its entry and its history, so this is one eviction of a fifth of the cache.
  // A median would hide it, so the row has the means of interleaved turns.
  constexpr int turns = 10;
  Result row{name, "ms", 0, 0, "among 10 entries", Better::lower};
  for (int turn = 0; turn < turns; ++turn) {
    row.kiln += mean_ms(large, entries / 10 / turns) / turns;
    row.baseline += mean_ms(small, entries / 50 / turns) / turns;
  }
  run.add(row);
}

}  // namespace

void compare_cache_sizes(Run& run) {
  const std::size_t entries = run.quick ? 500 : 100'000;
  const std::string suffix = fmt::format(" among {} entries", entries);
  const auto hit_name = [&](const DeviceInfo& info) {
    return "hit" + suffix + ' ' + info.selector;
  };
  std::vector<std::pair<Device, Source>> programs;
  for (const DeviceInfo& info : run.devices) {
    if (!run.wants(hit_name(info))) continue;
    const bool cuda = info.accepts(language::cuda);
    programs.emplace_back(open_device(info.selector),
                          fresh_saxpy(cuda ? language::cuda : language::opencl_c));
  }
  if (programs.empty() && !run.wants("store" + suffix)) return;

  ScratchCache large;
  ScratchCache small;
  for (const ScratchCache* cache : {&large, &small}) {
    cache->use();
    for (const auto& [device, source] : programs) build_seconds(device, source, Origin::compiled);
  }
  large.fill_to(entries);
  small.fill_to(10);
  for (const auto& [device, source] : programs) {
    compare_hits(run, device, source, large, small, hit_name(device.info()));
    require_saxpy_works(device.build(source));
  }
  if (run.wants("store" + suffix)) compare_stores(run, large, small, entries, "store" + suffix);
}

}  // namespace kiln::bench::startup
