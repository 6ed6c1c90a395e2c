// Times one step in a process that has done nothing else, and writes the seconds to a file.
//
//   startup-probe OUTPUT open SELECTOR
//   startup-probe OUTPUT open-raw SELECTOR NAME
//   startup-probe OUTPUT warm SELECTOR CACHE SOURCE
//   startup-probe OUTPUT warm-raw SELECTOR CUBIN
#include <fstream>
#include <iostream>

#include "bench.hpp"
#include "raw/raw.hpp"
#ifdef KILN_RAW_CUDA
#include "load_cubin.hpp"
#endif

namespace kiln::bench::startup {
namespace {

bool has_loaded(std::string_view library) {
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) {
    if (line.find(library) != line.npos) return true;
  }
  return false;
}

double warm_build(const std::string& selector, const std::string& cache, const std::string& file) {
  ::setenv("KILN_CACHE_DIR", cache.c_str(), 1);
  const Device device = open_device(selector);
  Program program;
  const double taken = seconds([&] {
    program = device.build(Source::file(file));
    (void)program.kernel("saxpy");
  });
  if (program.origin() != Origin::disk) throw std::runtime_error("a warm build missed the cache");
  if (has_loaded("libnvrtc")) throw std::runtime_error("a warm build opened NVRTC");
  return taken;
}

double measure(const std::vector<std::string>& words) {
  const std::string& step = words.at(0);
  const std::string& selector = words.at(1);
  if (step == "warm") return warm_build(selector, words.at(2), words.at(3));
  if (step == "open") {
    Queue queue;
    return seconds([&] { queue = open_device(selector).queue(); });
  }

  DeviceInfo info{.selector = selector, .backend = selector.substr(0, selector.find(':'))};
  if (step == "open-raw") info.name = words.at(2);
  std::unique_ptr<raw::Device> device;
  const double opening = seconds([&] { device = raw::open(info); });
  if (device == nullptr) throw std::runtime_error("there is no baseline for " + selector);
#ifdef KILN_RAW_CUDA
  if (step == "warm-raw") return load_cubin_seconds(raw::CudaApi(), words.at(2));
#endif
  return opening;
}

}  // namespace
}  // namespace kiln::bench::startup

int main(int argc, char** argv) {
  if (argc < 4) return 2;
  try {
    std::ofstream(argv[1]) << kiln::bench::startup::measure({argv + 2, argv + argc}) << '\n';
    return 0;
  } catch (const std::exception& error) {
    std::cerr << "startup-probe: " << error.what() << '\n';
    return 1;
  }
}
