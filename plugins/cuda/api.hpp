#pragma once

#include <cuda.h>

#include <kiln/plugin/host.hpp>
#include <string>

namespace kiln::cuda {

// Many of these names are macros for versioned symbols, here as in every call.
// clang-format off
#define KILN_CUDA_FUNCTIONS(X)                                                                   \
  X(cuInit) X(cuDriverGetVersion) X(cuGetErrorName) X(cuGetErrorString)                          \
  X(cuDeviceGetCount) X(cuDeviceGet) X(cuDeviceGetName) X(cuDeviceGetAttribute)                  \
  X(cuDeviceGetUuid) X(cuDeviceTotalMem) X(cuDevicePrimaryCtxRetain) X(cuDevicePrimaryCtxRelease)\
  X(cuCtxGetCurrent) X(cuCtxPushCurrent) X(cuCtxPopCurrent) X(cuCtxGetDevice)                    \
  X(cuMemAlloc) X(cuMemFree) X(cuMemHostAlloc) X(cuMemFreeHost) X(cuPointerGetAttributes)        \
  X(cuMemcpyHtoDAsync) X(cuMemcpyDtoHAsync) X(cuMemcpyDtoDAsync)                                 \
  X(cuMemcpy3DAsync) X(cuArray3DCreate) X(cuArrayDestroy)                                        \
  X(cuTexObjectCreate) X(cuTexObjectDestroy) X(cuSurfObjectCreate) X(cuSurfObjectDestroy)        \
  X(cuMemsetD8Async) X(cuMemsetD16Async) X(cuMemsetD32Async)                                     \
  X(cuStreamCreate) X(cuStreamDestroy) X(cuStreamSynchronize) X(cuStreamWaitEvent)               \
  X(cuStreamGetCtx) X(cuGraphCreate)                                                             \
  X(cuGraphAddKernelNode) X(cuGraphAddMemcpyNode) X(cuGraphAddMemsetNode)                        \
  X(cuGraphInstantiateWithFlags) X(cuGraphLaunch) X(cuGraphDestroy) X(cuGraphExecDestroy)        \
  X(cuGraphExecKernelNodeSetParams)                                                              \
  X(cuEventCreate) X(cuEventDestroy) X(cuEventRecord) X(cuEventSynchronize) X(cuEventQuery)      \
  X(cuLinkCreate) X(cuLinkAddData) X(cuLinkComplete) X(cuLinkDestroy)                            \
  X(cuModuleLoadData) X(cuModuleUnload) X(cuModuleGetFunction) X(cuModuleGetGlobal)              \
  X(cuFuncGetAttribute) X(cuFuncSetAttribute) X(cuLaunchKernel)
// clang-format on

struct Api {
#define KILN_DECLARE(name) decltype(&::name) name;  // NOLINT(bugprone-macro-parentheses)
  KILN_CUDA_FUNCTIONS(KILN_DECLARE)
  KILN_DECLARE(cuEventElapsedTime)
#undef KILN_DECLARE
};

/// The driver's functions, valid after `open_api`.
extern Api api;

/// Starts the driver. Throws `ErrorCode::unavailable` with the reason.
void open_api();

/// The newest CUDA that the driver supports: `13.0`.
std::string driver_version();

[[noreturn]] void fail(CUresult status, const char* call);

inline void check(CUresult status, const char* call) {
  if (status != CUDA_SUCCESS) [[unlikely]]
    fail(status, call);
}

/// Makes a context current on this thread, and puts the caller's back afterwards.
class InContext {
 public:
  explicit InContext(CUcontext context) noexcept {
    CUcontext current = nullptr;
    api.cuCtxGetCurrent(&current);
    // If this fails, so does the call that needed the context, and that one is checked.
    pushed_ = current != context && api.cuCtxPushCurrent(context) == CUDA_SUCCESS;
  }
  InContext(const InContext&) = delete;
  InContext& operator=(const InContext&) = delete;
  ~InContext() {
    if (pushed_) api.cuCtxPopCurrent(nullptr);
  }

 private:
  bool pushed_;
};

/// A driver's handle in a context. Unless it is foreign, it is destroyed with its holder.
template <class Handle>
class Owned {
 public:
  /// `create` takes the handle's address, and is called in the context.
  template <class Create>
  Owned(CUcontext context, CUresult (*destroy)(Handle), const char* call, const Create& create)
      : context_(context), destroy_(destroy) {
    const InContext scope(context_);
    check(create(&handle_), call);
  }
  Owned(CUcontext context, Handle foreign) : context_(context), handle_(foreign) {}
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;

  ~Owned() {
    if (destroy_ == nullptr) return;
    const InContext scope(context_);
    // Expected once the device is lost, or the driver has shut down.
    if (destroy_(handle_) != CUDA_SUCCESS)
      plugin::log_debug("a CUDA object could not be destroyed");
  }

  [[nodiscard]] CUcontext context() const { return context_; }
  [[nodiscard]] Handle get() const { return handle_; }

 private:
  CUcontext context_;
  CUresult (*destroy_)(Handle) = nullptr;
  Handle handle_{};
};

}  // namespace kiln::cuda
