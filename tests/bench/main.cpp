#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <kiln/support/command_line.hpp>

#include "report.hpp"

namespace kiln::bench {
namespace {

using support::Json;

std::vector<DeviceInfo> choose_devices(const std::string& selector) {
  if (!selector.empty()) return {open_device(selector).info()};
  std::vector<DeviceInfo> devices = list_devices().devices;
  if (devices.empty()) throw std::runtime_error("there is no device; `kiln devices` says why");
  if (devices.front().is_gpu()) std::erase_if(devices, [](auto& info) { return !info.is_gpu(); });
  return devices;
}

void report_run(const Run& run, support::Context& context) {
  Json devices = Json::array();
  for (const DeviceInfo& info : run.devices) {
    devices.push(
        Json::object({{"selector", info.selector}, {"name", info.name}, {"driver", info.driver}}));
  }
  Json results = Json::array();
  for (const Result& result : run.results()) {
    results.push(Json::object({{"name", result.name},
                               {"unit", result.unit},
                               {"kiln", result.kiln},
                               {"baseline", result.baseline},
                               {"baseline_name", result.baseline_name},
                               {"speedup", speedup(result)}}));
    // A terminal has shown the rows already.
    if (!context.json && ::isatty(STDOUT_FILENO) == 0) std::cout << to_line(result);
  }
  context.report.set({{"devices", devices}, {"results", results}});
}

/// Runs with the drivers' caches off. The rows measured before a failure are still reported.
void run_benchmark(const std::string& name, Run& run, bool keep_cache, support::Context& context) {
  ::setenv("CUDA_CACHE_DISABLE", "1", 1);
  ::setenv("POCL_KERNEL_CACHE", "0", 1);
  ::setenv("MESA_SHADER_CACHE_DISABLE", "true", 1);
  ::setenv("__GL_SHADER_DISK_CACHE", "0", 1);
  std::string cache = std::filesystem::temp_directory_path() / "kiln-bench-XXXXXX";
  if (::mkdtemp(cache.data()) == nullptr) throw std::runtime_error("cannot create " + cache);
  if (!keep_cache) ::setenv("KILN_CACHE_DIR", cache.c_str(), 1);

  std::exception_ptr failure;
  try {
    run.devices = choose_devices(context.selector);
    benchmarks().at(name)(run);
  } catch (const std::exception&) {
    failure = std::current_exception();
  }
  std::error_code ignored;
  std::filesystem::remove_all(cache, ignored);
  report_run(run, context);
  if (failure) std::rethrow_exception(failure);
}

}  // namespace
}  // namespace kiln::bench

int main(int argc, char** argv) {
  using namespace kiln::bench;
  kiln::support::Command app("kiln-bench",
                             "Measures Kiln beside a peer or the raw API, in the same run. With no "
                             "device named, it takes every GPU.");
  Run run;
  std::string name;
  bool keep_cache = false;
  std::vector<std::string> names;
  for (const auto& benchmark : benchmarks()) names.push_back(benchmark.first);
  app.option("NAME", name, "The benchmark").required().choices(names);
  app.option("--only", run.only, "Measure only the rows whose names hold this text");
  app.flag("--quick", run.quick, "Tiny sizes, to check that the benchmark works");
  app.flag("--keep-cache", keep_cache, "Use the usual cache, with its tuning results");
  app.action(
      [&](kiln::support::Context& context) { run_benchmark(name, run, keep_cache, context); });
  return app.run(argc, argv);
}
