// `kiln-bench startup`: what it costs to open a device and to get a program.
#include "startup.hpp"

#include <fmt/format.h>

namespace kiln::bench::startup {
namespace {

void compare_opening(Run& run, const DeviceInfo& info) {
  const std::string name = "open " + info.selector;
  if (!run.wants(name)) return;
  run.compare(
      {name, "ms", 0, 0, "raw API, both in new processes", Better::lower},
      [&] { return 1e3 * probe_seconds({"open", info.selector}); },
      [&] { return 1e3 * probe_seconds({"open-raw", info.selector, info.name}); }, 5);
}

void compare_rebuild(Run& run, const DeviceInfo& info) {
  const std::string name = "rebuild from a string " + info.selector;
  if (!run.wants(name)) return;
  const Device device = open_device(info.selector);
  const Source first = fresh_saxpy(language::opencl_c);
  const std::string& text = first.pieces()[0].text;
  require_saxpy_works(device.build(first));

  constexpr int builds = 2000;
  const Sample from_memory = [&] {
    int hits = 0;
    (void)device.build(first);
    const double taken = seconds([&] {
      for (int i = 0; i < builds; ++i) {
        hits += device.build(Source::string(text, "saxpy.cl")).origin() == Origin::memory;
      }
    });
    require(hits == builds, "a loaded program comes from memory");
    return 1e6 * taken / builds;
  };
  run.compare({name, "us", 0, 0, "loading it from disk again", Better::lower}, from_memory,
              [&] { return 1e6 * build_seconds(device, first, Origin::disk); });
}

void compare_batch(Run& run, const DeviceInfo& info, std::string_view language) {
  const int count = run.quick ? 2 : 64;
  const std::string name = fmt::format("batch of {} .{} {}", count, language, info.selector);
  if (!run.wants(name) || !info.accepts(language)) return;
  const Device device = open_device(info.selector);
  const auto time_ms = [&](bool together) {
    std::vector<Source> sources(count);
    for (Source& source : sources) source = fresh_saxpy(language);
    std::vector<Program> programs;
    const double taken = seconds([&] {
      if (together) programs = device.build_all(sources);
      while (programs.size() < sources.size()) {
        programs.push_back(device.build(sources[programs.size()]));
      }
    });
    for (const Program& program : programs) require(program.origin() == Origin::compiled, name);
    require_saxpy_works(programs.back());
    return 1e3 * taken;
  };
  // One sample is 64 builds and can take many seconds, so one build is all the warming up.
  (void)device.build(fresh_saxpy(language));
  std::vector<double> together;
  std::vector<double> one_by_one;
  do {
    together.push_back(time_ms(true));
    one_by_one.push_back(time_ms(false));
  } while (!run.quick && together.size() < 3 && one_by_one[0] < 1000);
  run.add({name, "ms", median(together), median(one_by_one), "one by one", Better::lower});
}

void run_startup(Run& run) {
  for (const DeviceInfo& info : run.devices) compare_opening(run, info);
  for (const DeviceInfo& info : run.devices) {
    const ScratchCache cache;
#ifdef KILN_RAW_CUDA
    if (info.backend == "cuda") compare_with_cuda(run, info);
#endif
    compare_rebuild(run, info);
    for (const auto language : {language::cuda, language::opencl_c}) {
      compare_batch(run, info, language);
    }
  }
  compare_cache_sizes(run);
}

const Registration registration("startup", run_startup);

}  // namespace
}  // namespace kiln::bench::startup
