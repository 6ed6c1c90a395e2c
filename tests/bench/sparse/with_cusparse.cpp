#include "with_cusparse.hpp"

#include "bench.hpp"

#ifdef KILN_HAS_CUSPARSE

#include <cusparse.h>

#include <cmath>

#include "peers/cublas.hpp"

#define KILN_CUSPARSE_FUNCTION(name)            \
  ::kiln::peers::load_function<decltype(name)>( \
      "libcusparse.so." + std::to_string(CUSPARSE_VER_MAJOR), #name)

namespace kiln::bench::sparse {
namespace {

using peers::address;
using peers::succeed;

/// Owns a cuSPARSE handle or descriptor.
template <class Handle>
using Owned = std::shared_ptr<std::remove_pointer_t<Handle>>;

template <class Real>
auto by_precision(auto single, auto twice) {
  if constexpr (std::is_same_v<Real, float>) {
    return single;
  } else {
    return twice;
  }
}

/// cuBLAS has no call that divides two scalars.
constexpr std::string_view divide_kernel = R"(
kernel void divide(global REAL* scalars, int quotient, int dividend, int divisor) {
  scalars[quotient] = scalars[dividend] / scalars[divisor];
  scalars[quotient + 1] = -scalars[quotient];
})";

template <class Real>
class Cusparse final : public Rival {
 public:
  Cusparse(const Device& device, const Tensor& matrix, const ValueArray& x)
      : device_(device),
        queue_(device.queue()),
        cublas_(queue_),
        host_matrix_(matrix),
        rows_(static_cast<int>(x.size())),
        pointers_(device.upload(matrix.levels()[1].pointers().bytes())),
        columns_(device.upload(matrix.levels()[1].indices().bytes())),
        values_(upload(device, matrix.values())),
        x_(described(upload(device, x).template as<Real>())),
        y_(described(device.zeros<Real>(rows_))) {
    cusparseHandle_t handle = nullptr;
    succeed(KILN_CUSPARSE_FUNCTION(cusparseCreate)(&handle));
    handle_.reset(handle, KILN_CUSPARSE_FUNCTION(cusparseDestroy));
    succeed(KILN_CUSPARSE_FUNCTION(cusparseSetStream)(
        handle, reinterpret_cast<cudaStream_t>(queue_.native_handle())));
    succeed(KILN_CUBLAS_FUNCTION(cublasSetPointerMode_v2)(cublas_.handle(),
                                                          CUBLAS_POINTER_MODE_DEVICE));
    choose_method();
  }

  [[nodiscard]] std::string name() const override { return method_.name; }
  [[nodiscard]] ValueArray product() const override { return download(y_.buffer, value_type); }
  [[nodiscard]] double residual() const override { return residual_; }

  Seconds preprocess() override {
    const Method used = {method_.name, method_.algorithm};
    method_ = used;
    device_.trim_pool();
    return Seconds(seconds([&] { prepare_method(used.name, used.algorithm); }));
  }

  Seconds multiply(int times) override {
    return queue_.time([&] {
      for (int time = 0; time < times; ++time) multiply_into_y(x_);
    });
  }

  Seconds iterate(int iterations) override {
    if (inverse_diagonal_.empty()) prepare_solver();
    const Buffer<Real> solution = device_.zeros<Real>(rows_);
    const Buffer<Real> r = device_.allocate<Real>(rows_);
    Described p = described(device_.allocate<Real>(rows_));
    Described z = described(device_.allocate<Real>(rows_));
    queue_.copy(x_.buffer, r);
    precondition(r, p.buffer);
    dot(r, p.buffer, rz);
    dot(r, r, bb);

    const Seconds time = queue_.time([&] {
      for (int iteration = 0; iteration < iterations; ++iteration) {
        const int old_rz = iteration % 2 == 0 ? rz : other_rz;
        const int new_rz = iteration % 2 == 0 ? other_rz : rz;
        multiply_into_y(p);
        dot(p.buffer, y_.buffer, pq);
        queue_.launch(divide_, 1, scalars_, int{alpha}, old_rz, int{pq});
        axpy(alpha, p.buffer, solution);
        axpy(minus_alpha, y_.buffer, r);
        dot(r, r, rr);
        precondition(r, z.buffer);
        dot(r, z.buffer, new_rz);
        queue_.launch(divide_, 1, scalars_, int{beta}, new_rz, old_rz);
        axpy(beta, p.buffer, z.buffer);  // With the swap, this saves scaling p.
        std::swap(p, z);
      }
    });
    const std::vector<Real> scalars = scalars_.read();
    residual_ = std::sqrt(scalars[rr] / scalars[bb]);
    return time;
  }

 private:
  static constexpr bool doubles = std::is_same_v<Real, double>;
  static constexpr ValueType value_type = doubles ? ValueType::f64 : ValueType::f32;
  static constexpr cudaDataType cuda_type = doubles ? CUDA_R_64F : CUDA_R_32F;
  static constexpr Real one = 1;
  static constexpr Real zero = 0;
  enum Slot { alpha, minus_alpha, beta, minus_beta, rz, other_rz, pq, rr, bb, slots };

  struct Described {
    Buffer<Real> buffer;
    Owned<cusparseDnVecDescr_t> descriptor;
  };

  struct Method {
    const char* name;
    cusparseSpMVAlg_t algorithm;
    Owned<cusparseSpMatDescr_t> matrix;
    RawBuffer workspace;
  };

  [[nodiscard]] Described described(const Buffer<Real>& buffer) const {
    cusparseDnVecDescr_t vector = nullptr;
    succeed(KILN_CUSPARSE_FUNCTION(cusparseCreateDnVec)(&vector, rows_, address<void>(buffer),
                                                        cuda_type));
    return {buffer, {vector, KILN_CUSPARSE_FUNCTION(cusparseDestroyDnVec)}};
  }

  /// cuSPARSE's three SpMV calls differ only in their last parameter.
  void call(auto function, const Described& x, auto last) const {
    succeed(function(handle_.get(), CUSPARSE_OPERATION_NON_TRANSPOSE, &one, method_.matrix.get(),
                     x.descriptor.get(), &zero, y_.descriptor.get(), cuda_type, method_.algorithm,
                     last));
  }

  void multiply_into_y(const Described& x) const {
    call(spmv_, x, address<void>(method_.workspace));
  }

  void prepare_method(const char* name, cusparseSpMVAlg_t algorithm) {
    cusparseSpMatDescr_t matrix = nullptr;
    succeed(KILN_CUSPARSE_FUNCTION(cusparseCreateCsr)(
        &matrix, rows_, rows_, host_matrix_.values().size(), address<void>(pointers_),
        address<void>(columns_), address<void>(values_), CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I,
        CUSPARSE_INDEX_BASE_ZERO, cuda_type));
    method_ = {name, algorithm, {matrix, KILN_CUSPARSE_FUNCTION(cusparseDestroySpMat)}};
    std::size_t bytes = 0;
    call(KILN_CUSPARSE_FUNCTION(cusparseSpMV_bufferSize), x_, &bytes);
    method_.workspace = device_.allocate_bytes(bytes);
    call(KILN_CUSPARSE_FUNCTION(cusparseSpMV_preprocess), x_, address<void>(method_.workspace));
    queue_.finish();
  }

  void choose_method() {
    std::optional<std::pair<Seconds, Method>> best;
    for (const auto& [name, algorithm] : {std::pair{"cuSPARSE default", CUSPARSE_SPMV_ALG_DEFAULT},
                                          std::pair{"cuSPARSE CSR_ALG1", CUSPARSE_SPMV_CSR_ALG1},
                                          std::pair{"cuSPARSE CSR_ALG2", CUSPARSE_SPMV_CSR_ALG2}}) {
      prepare_method(name, algorithm);
      multiply(2);
      const Seconds time = multiply(10);
      if (!best || time < best->first) best = {time, method_};
    }
    method_ = best->second;
  }

  void prepare_solver() {
    std::vector<Real> inverse(rows_);
    for (std::uint64_t row = 0; row < inverse.size(); ++row) {
      inverse[row] = 1 / host_matrix_.at({row, row}).real();
    }
    inverse_diagonal_ = device_.upload(inverse);
    scalars_ = device_.zeros<Real>(slots);
    const Source source = Source::string(divide_kernel).define("REAL", to_string(value_type));
    divide_ = device_.build(source).kernel("divide");
  }

  void dot(const RawBuffer& x, const RawBuffer& y, int slot) const {
    succeed(dot_(cublas_.handle(), rows_, address<Real>(x), 1, address<Real>(y), 1,
                 address<Real>(scalars_) + slot));
  }
  void axpy(int slot, const RawBuffer& x, const RawBuffer& y) const {
    succeed(axpy_(cublas_.handle(), rows_, address<Real>(scalars_) + slot, address<Real>(x), 1,
                  address<Real>(y), 1));
  }
  void precondition(const RawBuffer& r, const RawBuffer& z) const {
    succeed(dgmm_(cublas_.handle(), CUBLAS_SIDE_LEFT, rows_, 1, address<Real>(r), rows_,
                  address<Real>(inverse_diagonal_), 1, address<Real>(z), rows_));
  }

  template <class Single, class Twice>
  using Pointer = std::conditional_t<doubles, Twice, Single>*;

  decltype(cusparseSpMV)* spmv_ = KILN_CUSPARSE_FUNCTION(cusparseSpMV);
  Pointer<decltype(cublasSdot_v2), decltype(cublasDdot_v2)> dot_ =
      by_precision<Real>(KILN_CUBLAS_FUNCTION(cublasSdot_v2), KILN_CUBLAS_FUNCTION(cublasDdot_v2));
  Pointer<decltype(cublasSaxpy_v2), decltype(cublasDaxpy_v2)> axpy_ = by_precision<Real>(
      KILN_CUBLAS_FUNCTION(cublasSaxpy_v2), KILN_CUBLAS_FUNCTION(cublasDaxpy_v2));
  Pointer<decltype(cublasSdgmm), decltype(cublasDdgmm)> dgmm_ =
      by_precision<Real>(KILN_CUBLAS_FUNCTION(cublasSdgmm), KILN_CUBLAS_FUNCTION(cublasDdgmm));

  Device device_;
  Queue queue_;
  peers::Cublas cublas_;  // Also makes the device's context current.
  Owned<cusparseHandle_t> handle_;
  const Tensor& host_matrix_;
  int rows_;
  RawBuffer pointers_, columns_, values_;
  Described x_, y_;
  Method method_;
  Buffer<Real> inverse_diagonal_, scalars_;
  Kernel divide_;
  double residual_ = 0;
};

}  // namespace

std::unique_ptr<Rival> cusparse_rival(const Device& cuda, const Tensor& matrix,
                                      const ValueArray& x) {
  if (is_double(x.type())) return std::make_unique<Cusparse<double>>(cuda, matrix, x);
  return std::make_unique<Cusparse<float>>(cuda, matrix, x);
}

}  // namespace kiln::bench::sparse

#else

std::unique_ptr<kiln::bench::sparse::Rival> kiln::bench::sparse::cusparse_rival(const Device&,
                                                                                const Tensor&,
                                                                                const ValueArray&) {
  throw Error(ErrorCode::unavailable, "kiln-bench was built without cuSPARSE");
}

#endif
