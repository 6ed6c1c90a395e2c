#include "workload.hpp"

#ifdef KILN_HAS_CLBLAST

#include "peers/clblast.hpp"

namespace kiln::bench::blas {
namespace {

struct ClblastCalls {
  decltype(CLBlastSaxpy)* saxpy = KILN_CLBLAST_FUNCTION(CLBlastSaxpy);
  decltype(CLBlastSdot)* sdot = KILN_CLBLAST_FUNCTION(CLBlastSdot);
  decltype(CLBlastSgemv)* sgemv = KILN_CLBLAST_FUNCTION(CLBlastSgemv);
  decltype(CLBlastSGemmTempBufferSize)* scratch_size =
      KILN_CLBLAST_FUNCTION(CLBlastSGemmTempBufferSize);
  decltype(CLBlastSgemmWithTempBuffer)* sgemm = KILN_CLBLAST_FUNCTION(CLBlastSgemmWithTempBuffer);
  /// Kept between calls, as Kiln's pool keeps its own, so that neither side times an allocation.
  RawBuffer scratch;

  CLBlastStatusCode call(const Queue& on, const Workload& w, const Operands& operands) {
    const auto memory = [](const RawBuffer& buffer) {
      return reinterpret_cast<cl_mem>(buffer.native_handle());
    };
    cl_mem a = memory(operands.a);
    cl_mem b = memory(operands.b);
    cl_mem c = memory(operands.c);
    auto* queue = reinterpret_cast<cl_command_queue>(on.native_handle());
    const auto op_a = w.transpose_a ? CLBlastTransposeYes : CLBlastTransposeNo;
    const auto op_b = w.transpose_b ? CLBlastTransposeYes : CLBlastTransposeNo;
    const auto layout = CLBlastLayoutColMajor;

    if (w.routine == Routine::axpy) return saxpy(w.m, 1, a, 0, 1, c, 0, 1, &queue, nullptr);
    if (w.routine == Routine::dot) return sdot(w.k, c, 0, a, 0, 1, b, 0, 1, &queue, nullptr);
    if (w.routine == Routine::gemv) {
      return sgemv(layout, op_a, w.lda(), w.transpose_a ? w.m : w.k, 1, a, 0, w.lda(), b, 0, 1, 0,
                   c, 0, 1, &queue, nullptr);
    }
    std::size_t bytes = 0;
    const CLBlastStatusCode status = scratch_size(layout, op_a, op_b, w.m, w.n, w.k, 0, w.lda(), 0,
                                                  w.ldb(), 0, w.m, &queue, &bytes);
    if (status != CLBlastSuccess) return status;
    if (scratch.size_bytes() < bytes) scratch = on.device().allocate_bytes(bytes);
    return sgemm(layout, op_a, op_b, w.m, w.n, w.k, 1, a, 0, w.lda(), b, 0, w.ldb(), 0, c, 0, w.m,
                 &queue, nullptr, memory(scratch));
  }
};

}  // namespace

Contender clblast_contender(const Device& device) {
  return {"CLBlast", device.queue(),
          [calls = ClblastCalls{}, queue = device.queue()](const Workload& workload,
                                                           const Operands& operands) mutable {
            const CLBlastStatusCode status = calls.call(queue, workload, operands);
            if (status == CLBlastSuccess) return;
            throw Error(ErrorCode::internal, "CLBlast status " + std::to_string(status));
          }};
}

}  // namespace kiln::bench::blas

#else

kiln::bench::blas::Contender kiln::bench::blas::clblast_contender(const Device&) {
  throw Error(ErrorCode::unavailable, "kiln-bench was built without CLBlast");
}

#endif
