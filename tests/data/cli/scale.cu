// Scales a block's numbers, and reverses them.
template <class T>
__global__ void scale(T* x, T by) {
  extern __shared__ float staged[];
  staged[threadIdx.x] = x[threadIdx.x];
  __syncthreads();
  x[threadIdx.x] = by * staged[blockDim.x - 1 - threadIdx.x];
}
