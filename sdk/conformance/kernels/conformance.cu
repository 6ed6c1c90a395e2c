// The kernels of conformance.cl, in CUDA C++.

#ifndef BIAS
#define BIAS 0
#endif

struct Pair {
  int x;
  float y;
};

__device__ inline unsigned global_id() { return blockIdx.x * blockDim.x + threadIdx.x; }

__global__ void axpy(float a, const float* x, float* y, unsigned n) {
  const unsigned i = global_id();
  if (i < n) y[i] = a * x[i] + y[i] + BIAS;
}

__global__ void advance(unsigned* state, unsigned add, unsigned rounds) {
  unsigned value = state[global_id()];
  for (unsigned step = 0; step < rounds; ++step) value = (value ^ value >> 15) * 1664525u + add;
  state[global_id()] = value;
}

__global__ void ids(unsigned* out) {
  const unsigned x = global_id();
  const unsigned y = blockIdx.y * blockDim.y + threadIdx.y;
  const unsigned z = blockIdx.z * blockDim.z + threadIdx.z;
  const unsigned item = (z * gridDim.y * blockDim.y + y) * gridDim.x * blockDim.x + x;
  const unsigned values[9] = {x,           y,          z,          threadIdx.x, threadIdx.y,
                              threadIdx.z, blockDim.x, blockDim.y, blockDim.z};
  for (int k = 0; k < 9; ++k) out[9 * item + k] = values[k];
}

__global__ void mixed(long* out, signed char a, unsigned short b, int c, long d, float e, Pair f) {
  out[0] = a;
  out[1] = b;
  out[2] = c;
  out[3] = d;
  out[4] = (long)(e * 4);
  out[5] = f.x;
  out[6] = (long)(f.y * 4);
}

__global__ void store_at(unsigned char* bytes, unsigned long at, unsigned char value) {
  bytes[at] = value;
}

__global__ void reverse_groups(unsigned* data) {
  __shared__ unsigned tile[64];
  tile[threadIdx.x] = data[global_id()];
  __syncthreads();
  data[global_id()] = tile[63 - threadIdx.x];
}

__global__ void reverse_sized(unsigned* data) {
  extern __shared__ unsigned scratch[];
  scratch[threadIdx.x] = data[global_id()];
  __syncthreads();
  data[global_id()] = scratch[blockDim.x - 1 - threadIdx.x];
}
