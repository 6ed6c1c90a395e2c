#include <unistd.h>

#include <CLI/CLI.hpp>
#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <nlohmann/json.hpp>

#include "report.hpp"

namespace kiln::bench {
namespace {

std::vector<DeviceInfo> choose_devices(const std::string& selector) {
  if (!selector.empty()) return {open_device(selector).info()};
  std::vector<DeviceInfo> devices = list_devices().devices;
  if (devices.empty()) throw std::runtime_error("there is no device; `kiln devices` says why");
  if (devices.front().is_gpu()) std::erase_if(devices, [](auto& info) { return !info.is_gpu(); });
  return devices;
}

nlohmann::json to_json(const Run& run) {
  nlohmann::json report{{"results", nlohmann::json::array()}};
  for (const DeviceInfo& info : run.devices) {
    report["devices"].push_back(
        {{"selector", info.selector}, {"name", info.name}, {"driver", info.driver}});
  }
  for (const Result& result : run.results()) {
    report["results"].push_back({{"name", result.name},
                                 {"unit", result.unit},
                                 {"kiln", result.kiln},
                                 {"baseline", result.baseline},
                                 {"baseline_name", result.baseline_name},
                                 {"speedup", speedup(result)}});
  }
  return report;
}

}  // namespace
}  // namespace kiln::bench

int main(int argc, char** argv) {
  using namespace kiln::bench;
  CLI::App app("Measures Kiln beside a peer or the raw API, in the same run.", "kiln-bench");
  Run run;
  std::string name;
  std::string selector;
  bool json = false;
  bool keep_cache = false;
  app.add_option("NAME", name, "The benchmark")->required()->check(CLI::IsMember(benchmarks()));
  app.add_option("--device", selector, "Default: every GPU")->envname("KILN_DEVICE");
  app.add_option("--only", run.only, "Measure only the rows whose names hold this text");
  app.add_flag("--quick", run.quick, "Tiny sizes, to check that the benchmark works");
  app.add_flag("--keep-cache", keep_cache, "Use the usual cache, with its tuning results");
  app.add_flag("--json", json, "Print one JSON document");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }

  ::setenv("CUDA_CACHE_DISABLE", "1", 1);
  ::setenv("POCL_KERNEL_CACHE", "0", 1);
  ::setenv("MESA_SHADER_CACHE_DISABLE", "true", 1);
  ::setenv("__GL_SHADER_DISK_CACHE", "0", 1);
  std::string cache = std::filesystem::temp_directory_path() / "kiln-bench-XXXXXX";
  int status = 0;
  try {
    if (::mkdtemp(cache.data()) == nullptr) throw std::runtime_error("cannot create " + cache);
    if (!keep_cache) ::setenv("KILN_CACHE_DIR", cache.c_str(), 1);
    run.devices = choose_devices(selector);
    benchmarks().at(name)(run);
  } catch (const std::exception& error) {
    std::cerr << "kiln-bench: " << error.what() << '\n';
    status = 1;
  }
  std::error_code ignored;
  std::filesystem::remove_all(cache, ignored);

  if (json) {
    std::cout << to_json(run).dump(2) << '\n';
  } else if (::isatty(STDOUT_FILENO) == 0) {  // A terminal has shown the rows already.
    for (const Result& result : run.results()) std::cout << to_line(result);
  }
  return status;
}
