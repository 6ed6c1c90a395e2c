#include <cuda_fp16.h>

struct Shift {
  double by;
  int times;
};

template <class T, int N>
__global__ void scale(T* __restrict__ data, T factor) {
  data[threadIdx.x] *= factor * N;
}

namespace shapes {
__global__ void __launch_bounds__(128) shift(float4* data, const Shift shift, const __half* unused) {
  data[0].y += shift.by * shift.times;
}
}  // namespace shapes

__global__ void twin(int* data) { data[0] = 1; }
__global__ void twin(float* data) { data[0] = 2; }

extern "C" __global__ void reverse(int* data, unsigned count) {
  extern __shared__ int staged[];
  staged[count * 1024 - 1 - threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  data[threadIdx.x] = staged[count * 1024 - blockDim.x + threadIdx.x];
}
