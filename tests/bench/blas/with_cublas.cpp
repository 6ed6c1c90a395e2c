#include "workload.hpp"

#ifdef KILN_HAS_CUBLAS

#include <memory>

#include "peers/cublas.hpp"

namespace kiln::bench::blas {
namespace {

class CublasCalls {
 public:
  explicit CublasCalls(const Queue& queue) : cublas_(queue) {}

  [[nodiscard]] cublasStatus_t call(const Workload& w, const Operands& operands) const {
    const auto op_a = w.transpose_a ? CUBLAS_OP_T : CUBLAS_OP_N;
    const auto op_b = w.transpose_b ? CUBLAS_OP_T : CUBLAS_OP_N;
    const auto gemm = [&]<class T>(auto function, T one, T zero) {
      return function(cublas_.handle(), op_a, op_b, w.m, w.n, w.k, &one,
                      peers::address<T>(operands.a), w.lda(), peers::address<T>(operands.b),
                      w.ldb(), &zero, peers::address<T>(operands.c), w.m);
    };
    if (w.routine == Routine::gemm) {
      return w.doubles ? gemm(dgemm_, 1.0, 0.0) : gemm(sgemm_, 1.0F, 0.0F);
    }

    const float one = 1;
    const float zero = 0;
    const float* a = peers::address<float>(operands.a);
    const float* b = peers::address<float>(operands.b);
    auto* c = peers::address<float>(operands.c);
    if (w.routine == Routine::axpy) return saxpy_(cublas_.handle(), w.m, &one, a, 1, c, 1);
    if (w.routine == Routine::gemv) {
      return sgemv_(cublas_.handle(), op_a, w.lda(), w.transpose_a ? w.m : w.k, &one, a, w.lda(), b,
                    1, &zero, c, 1);
    }
    // Like Kiln's, this result stays on the device.
    peers::succeed(pointer_mode_(cublas_.handle(), CUBLAS_POINTER_MODE_DEVICE));
    peers::succeed(sdot_(cublas_.handle(), w.k, a, 1, b, 1, c));
    return pointer_mode_(cublas_.handle(), CUBLAS_POINTER_MODE_HOST);
  }

 private:
  decltype(cublasSaxpy_v2)* saxpy_ = KILN_CUBLAS_FUNCTION(cublasSaxpy_v2);
  decltype(cublasSdot_v2)* sdot_ = KILN_CUBLAS_FUNCTION(cublasSdot_v2);
  decltype(cublasSgemv_v2)* sgemv_ = KILN_CUBLAS_FUNCTION(cublasSgemv_v2);
  decltype(cublasSgemm_v2)* sgemm_ = KILN_CUBLAS_FUNCTION(cublasSgemm_v2);
  decltype(cublasDgemm_v2)* dgemm_ = KILN_CUBLAS_FUNCTION(cublasDgemm_v2);
  decltype(cublasSetPointerMode_v2)* pointer_mode_ = KILN_CUBLAS_FUNCTION(cublasSetPointerMode_v2);
  peers::Cublas cublas_;
};

}  // namespace

Contender cublas_contender(const Device& device) {
  const auto calls = std::make_shared<CublasCalls>(device.queue());
  return {"cuBLAS", device.queue(), [calls](const Workload& workload, const Operands& operands) {
            peers::succeed(calls->call(workload, operands));
          }};
}

}  // namespace kiln::bench::blas

#else

kiln::bench::blas::Contender kiln::bench::blas::cublas_contender(const Device&) {
  throw Error(ErrorCode::unavailable, "kiln-bench was built without cuBLAS");
}

#endif
