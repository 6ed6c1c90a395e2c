#include "features.hpp"
#include "workloads.hpp"

#include <cmath>

// Runs one OpenCL C source through kiln-clc on CUDA and Vulkan, and through the OpenCL driver's own
// compiler on the same processor. Times are device times, and the two outputs must agree.
namespace kiln::bench::compiler {
namespace {

void compare(Run& run, const Contestant& ours, const Contestant& driver, const Sizes& sizes) {
  const auto row = [&](const std::string& name) {
    return Result{.name = name + " " + ours.info().selector,
                  .unit = "ms",
                  .baseline_name = "OpenCL on " + driver.info().name,
                  .better = Better::lower};
  };
  const int rounds = run.quick ? 1 : 7;
  const int launches = run.quick ? 1 : 5;
  const std::vector<Workload> all = workloads(sizes);
  Result mean = row("geometric mean");
  mean.kiln = mean.baseline = 1;
  std::size_t measured = 0;
  for (const Workload& work : all) {
    if (!run.wants(row(work.name).name)) continue;
    require(agree(ours.result(work), driver.result(work)), row(work.name).name);
    const Result result = run.compare(row(work.name), ours.sampler(work, launches),
                                      driver.sampler(work, launches), rounds);
    mean.kiln *= std::pow(result.kiln, 1.0 / all.size());
    mean.baseline *= std::pow(result.baseline, 1.0 / all.size());
    ++measured;
  }
  if (measured == all.size()) run.add(mean);
  if (run.wants(row("cold saxpy").name)) {
    run.compare(
        row("cold saxpy"), [&] { return ours.cold_saxpy(); }, [&] { return driver.cold_saxpy(); },
        rounds);
  }
}

/// The same processor on another backend.
std::optional<DeviceInfo> twin_of(const DeviceInfo& device, std::string_view backend) {
  for (const DeviceInfo& other : list_devices().devices) {
    const bool same = device.is_gpu() ? other.name == device.name : other.type == device.type;
    if (other.backend == backend && same) return other;
  }
  return std::nullopt;
}

void run_compiler(Run& run) {
  for (const DeviceInfo& device : run.devices) {
    if (device.backend == "opencl") continue;
    if (const auto cuda = twin_of(device, "cuda"); cuda && cuda->accepts(language::cuda)) {
      compare_half_maps(run, device, *cuda);
    } else {
      Run::skip("half " + device.selector + ": no CUDA C++ on this device to compare with");
    }
    const std::optional<DeviceInfo> twin = twin_of(device, "opencl");
    if (!twin) {
      Run::skip(device.selector + ": no OpenCL driver for this device to compare with");
      continue;
    }
    const Sizes sizes = run.quick || !device.is_gpu() ? quick_sizes : full_sizes;
    const std::vector<float> input = input_for(sizes);
    compare(run, Contestant(device, input), Contestant(*twin, input), sizes);
    compare_image_kernels(run, device, *twin);
  }
}

const Registration registration("compiler", run_compiler);

}  // namespace
}  // namespace kiln::bench::compiler
