#pragma once

#include <cublas_v2.h>
#include <cuda.h>

#include <kiln/kiln.hpp>
#include <string>

#include "load_function.hpp"

namespace kiln::peers {

#define KILN_CUDA_FUNCTION(name) ::kiln::peers::load_function<decltype(name)>("libcuda.so.1", #name)
#define KILN_CUBLAS_FUNCTION(name)                                                                 \
  ::kiln::peers::load_function<decltype(name)>("libcublas.so." + std::to_string(CUBLAS_VER_MAJOR), \
                                               #name)

/// The device address of a CUDA buffer's first element.
template <class T>
T* address(const RawBuffer& buffer) {
  return reinterpret_cast<T*>(buffer.native_handle() + buffer.offset_bytes());
}

/// Throws unless a call of CUDA or cuBLAS succeeded.
inline void succeed(int status) {
  if (status != 0) throw Error(ErrorCode::internal, "CUDA status " + std::to_string(status));
}

/// A cuBLAS handle on a Kiln queue's stream, in true FP32. Scalars are passed on the host. The
/// device's context is current while it lives.
class Cublas {
 public:
  explicit Cublas(const Queue& queue) : queue_(queue) {
    succeed(KILN_CUDA_FUNCTION(cuCtxPushCurrent_v2)(
        reinterpret_cast<CUcontext>(queue.device().native_context())));
    succeed(KILN_CUBLAS_FUNCTION(cublasCreate_v2)(&handle_));
    succeed(KILN_CUBLAS_FUNCTION(cublasSetMathMode)(handle_, CUBLAS_DEFAULT_MATH));
    succeed(KILN_CUBLAS_FUNCTION(cublasSetStream_v2)(
        handle_, reinterpret_cast<cudaStream_t>(queue.native_handle())));
  }
  Cublas(const Cublas&) = delete;
  Cublas& operator=(const Cublas&) = delete;
  ~Cublas() {
    destroy_(handle_);
    pop_context_(nullptr);
  }

  [[nodiscard]] cublasHandle_t handle() const { return handle_; }

 private:
  decltype(cublasDestroy_v2)* destroy_ = KILN_CUBLAS_FUNCTION(cublasDestroy_v2);
  decltype(cuCtxPopCurrent_v2)* pop_context_ = KILN_CUDA_FUNCTION(cuCtxPopCurrent_v2);
  Queue queue_;
  cublasHandle_t handle_ = nullptr;
};

}  // namespace kiln::peers
