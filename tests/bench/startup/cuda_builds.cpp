#include <nvrtc.h>

#include <array>
#include <fstream>

#include "load_cubin.hpp"
#include "startup.hpp"

namespace kiln::bench::startup {
namespace {

/// The NVRTC that Kiln has loaded, used by hand.
struct Nvrtc {
  plugin::Library library{"libnvrtc.so." + std::to_string(CUDA_VERSION / 1000),
                          "install the CUDA toolkit"};
  KILN_RAW_FUNCTION(nvrtcCompileProgram);
  KILN_RAW_FUNCTION(nvrtcCreateProgram);
  KILN_RAW_FUNCTION(nvrtcDestroyProgram);
  KILN_RAW_FUNCTION(nvrtcGetCUBIN);
  KILN_RAW_FUNCTION(nvrtcGetCUBINSize);

  [[nodiscard]] std::string compile(const Source& source, const std::string& target) const {
    const std::string option = "--gpu-architecture=" + target;
    // The CUDA plugin asks for --minimal too, where NVRTC has it.
    const std::array options{option.c_str(), "--minimal"};
    constexpr int count = CUDA_VERSION >= 12040 ? 2 : 1;
    nvrtcProgram program = nullptr;
    KILN_RAW_CHECK(nvrtcCreateProgram(&program, source.pieces()[0].text.c_str(), "saxpy.cu", 0,
                                      nullptr, nullptr));
    KILN_RAW_CHECK(nvrtcCompileProgram(program, count, options.data()));
    std::size_t size = 0;
    KILN_RAW_CHECK(nvrtcGetCUBINSize(program, &size));
    std::string cubin(size, '\0');
    KILN_RAW_CHECK(nvrtcGetCUBIN(program, cubin.data()));
    KILN_RAW_CHECK(nvrtcDestroyProgram(&program));
    return cubin;
  }
};

}  // namespace

void compare_with_cuda(Run& run, const DeviceInfo& info) {
  const std::string cold = "cold build " + info.selector;
  const std::string warm = "warm build " + info.selector;
  const std::string first = "first warm build of a process " + info.selector;
  if (!run.wants(cold) && !run.wants(warm) && !run.wants(first)) return;

  const ScratchCache cache;
  const Device device = open_device(info.selector);
  const Source text = fresh_saxpy(language::cuda);
  const std::string file = cache.folder() / "saxpy.cu";
  std::ofstream(file) << text.pieces()[0].text;
  const Source source = Source::file(file);
  require_saxpy_works(device.build(source));

  const Nvrtc nvrtc;
  const std::string cubin = cache.folder() / "saxpy.cubin";
  std::ofstream(cubin, std::ios::binary) << nvrtc.compile(text, info.target);

  if (run.wants(cold)) {
    run.compare(
        {cold, "ms", 0, 0, "NVRTC alone", Better::lower},
        [&] { return 1e3 * build_seconds(device, fresh_saxpy(language::cuda), Origin::compiled); },
        [&] {
          const Source fresh = fresh_saxpy(language::cuda);
          return 1e3 * seconds([&] { (void)nvrtc.compile(fresh, info.target); });
        },
        31);
  }
  if (run.wants(warm)) {
    const auto context = raw::open(info);
    const raw::CudaApi cuda;
    run.compare(
        {warm, "ms", 0, 0, "reading and loading the cubin", Better::lower},
        [&] { return 1e3 * build_seconds(device, source, Origin::disk); },
        [&] { return 1e3 * load_cubin_seconds(cuda, cubin); }, 51);
  }
  if (run.wants(first)) {
    run.compare(
        {first, "ms", 0, 0, "reading and loading the cubin", Better::lower},
        [&] { return 1e3 * probe_seconds({"warm", info.selector, cache.folder(), file}); },
        [&] { return 1e3 * probe_seconds({"warm-raw", info.selector, cubin}); }, 3);
  }
}

}  // namespace kiln::bench::startup
