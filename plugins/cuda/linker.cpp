#include "linker.hpp"

#include <kiln/plugin/library.hpp>

#include "toolkit.hpp"

namespace kiln::cuda {
namespace {

[[noreturn]] void fail_link(const std::string& name, std::string log) {
  log.resize(std::min(log.find('\0'), log.size()));
  throw Error(ErrorCode::build_failed, "cannot assemble the PTX of '" + name + "':\n" + log);
}

std::string link_with_driver(const Device& device, const std::string& ptx, const std::string& name,
                             bool keep_lines) {
  std::string log(16 << 10, '\0');
  std::array options{CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES,
                     CU_JIT_GENERATE_LINE_INFO};
  std::array<void*, 3> values{log.data(), reinterpret_cast<void*>(log.size() - 1),
                              reinterpret_cast<void*>(std::uintptr_t{keep_lines})};
  const InContext scope(device.context());
  const Owned<CUlinkState> link(
      device.context(), api.cuLinkDestroy, "cuLinkCreate", [&](CUlinkState* state) {
        return api.cuLinkCreate(options.size(), options.data(), values.data(), state);
      });
  CUresult status = api.cuLinkAddData(link.get(), CU_JIT_INPUT_PTX, const_cast<char*>(ptx.c_str()),
                                      ptx.size() + 1, name.c_str(), 0, nullptr, nullptr);
  void* cubin = nullptr;
  std::size_t size = 0;
  if (status == CUDA_SUCCESS) status = api.cuLinkComplete(link.get(), &cubin, &size);
  if (status == CUDA_ERROR_UNSUPPORTED_PTX_VERSION) {
    fail_link(name,
              "it is newer than the driver, which supports CUDA " + driver_version() + "\n" + log);
  }
  if (status != CUDA_SUCCESS && log.front() != '\0') fail_link(name, log);
  check(status, "cuLinkComplete");
  return {static_cast<const char*>(cubin), size};
}

/// Declared here, not taken from nvJitLink.h, whose names bind to one release of the library.
struct JitLink {
  using Handle = struct Opaque*;
  int (*create)(Handle*, std::uint32_t, const char**) = nullptr;
  int (*destroy)(Handle*) = nullptr;
  int (*add_data)(Handle, int, const void*, std::size_t, const char*) = nullptr;
  int (*complete)(Handle) = nullptr;
  int (*cubin_size)(Handle, std::size_t*) = nullptr;
  int (*cubin)(Handle, char*) = nullptr;
  int (*log_size)(Handle, std::size_t*) = nullptr;
  int (*log)(Handle, char*) = nullptr;

  JitLink() {
    const std::string remedy = "install the CUDA toolkit, or name it in CUDA_HOME";
    if (toolkit().nvjitlink.empty()) {
      throw Error(ErrorCode::unavailable,
                  "building for a GPU that is not here needs libnvJitLink; " + remedy);
    }
    const plugin::Library library(toolkit().nvjitlink, remedy);
    library.require(create, "nvJitLinkCreate");
    library.require(destroy, "nvJitLinkDestroy");
    library.require(add_data, "nvJitLinkAddData");
    library.require(complete, "nvJitLinkComplete");
    library.require(cubin_size, "nvJitLinkGetLinkedCubinSize");
    library.require(cubin, "nvJitLinkGetLinkedCubin");
    library.require(log_size, "nvJitLinkGetErrorLogSize");
    library.require(log, "nvJitLinkGetErrorLog");
  }

  /// Empty on failure.
  static std::string output(Handle handle, decltype(log_size) get_size, decltype(log) get) {
    std::size_t size = 0;
    if (get_size(handle, &size) != 0) return {};
    std::string bytes(size, '\0');
    return size > 0 && get(handle, bytes.data()) == 0 ? bytes : "";
  }
};

std::string link_without_device(unsigned architecture, const std::string& ptx,
                                const std::string& name, bool keep_lines) {
  constexpr int input_ptx = 2;
  static const JitLink linker;
  const std::string target = "-arch=sm_" + std::to_string(architecture);
  std::array options{target.c_str(), "-lineinfo"};
  JitLink::Handle handle = nullptr;
  const int created = linker.create(&handle, keep_lines ? 2 : 1, options.data());
  const std::unique_ptr<JitLink::Handle, decltype(linker.destroy)> owner(
      handle != nullptr ? &handle : nullptr, linker.destroy);
  if (created != 0) fail_link(name, "this toolkit's nvJitLink does not accept " + target);

  std::string cubin;
  if (linker.add_data(handle, input_ptx, ptx.c_str(), ptx.size() + 1, name.c_str()) == 0 &&
      linker.complete(handle) == 0) {
    cubin = JitLink::output(handle, linker.cubin_size, linker.cubin);
  }
  if (cubin.empty()) fail_link(name, JitLink::output(handle, linker.log_size, linker.log));
  return cubin;
}

}  // namespace

std::string link_ptx(const Device* device, unsigned architecture, const std::string& ptx,
                     const std::string& name, bool keep_lines) {
  return device != nullptr ? link_with_driver(*device, ptx, name, keep_lines)
                           : link_without_device(architecture, ptx, name, keep_lines);
}

}  // namespace kiln::cuda
