// A native fast path: gemm_tiled.cl for doubles on NVIDIA's FP64 tensor cores, which OpenCL C
// cannot reach. It takes the same arguments, so the host code is shared; the host picks the
// template's arguments with a name expression.

struct Place {
  long long first, row, column, batch;

  __device__ long long operator()(long long i, long long j, long long matrix) const {
    return first + i * row + j * column + matrix * batch;
  }
};

// c += a b for one warp, where a is 16 x 4 and b is 4 x 8. Lane 4 g + t holds a[g][t], a[g + 8][t],
// b[t][g], and columns 2 t and 2 t + 1 of rows g and g + 8 of c.
__device__ inline void multiply_add(double (&c)[4], double a_upper, double a_lower, double b) {
#if __CUDA_ARCH__ >= 900
  asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5}, {%6}, "
      "{%0,%1,%2,%3};"
      : "+d"(c[0]), "+d"(c[1]), "+d"(c[2]), "+d"(c[3])
      : "d"(a_upper), "d"(a_lower), "d"(b));
#else
  asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%4}, {%6}, {%0,%1};\n"
      "mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%2,%3}, {%5}, {%6}, {%2,%3};"
      : "+d"(c[0]), "+d"(c[1]), "+d"(c[2]), "+d"(c[3])
      : "d"(a_upper), "d"(a_lower), "d"(b));
#endif
}

// The tiles of one operand. They keep their layout in shared memory, where four spare numbers after
// each run leave a warp's reads free of bank conflicts.
template <int Rows, int Depth, int Threads, bool AlongK>
class Operand {
 public:
  static constexpr int run = AlongK ? Depth : Rows;
  static constexpr int runs = AlongK ? Rows : Depth;
  static constexpr int pitch = run + 4;
  static constexpr int tile_size = runs * pitch;

  __device__ Operand(const double* first_tile, Place at, double* shared)
      : next_(first_tile), between_runs_(AlongK ? at.row : at.column), shared_(shared) {}

  // Starts to copy the next tile into a stage, 16 bytes at a time and past the registers.
  __device__ void fetch(int stage) {
    constexpr int runs_at_once = Threads / (run / 2);
    const int first_run = threadIdx.x / (run / 2);
    const int within = threadIdx.x % (run / 2) * 2;
#pragma unroll
    for (int step = 0; step < runs; step += runs_at_once) {
      const double* to = shared_ + stage * tile_size + (first_run + step) * pitch + within;
      asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(
                       static_cast<unsigned>(__cvta_generic_to_shared(to))),
                   "l"(next_ + (first_run + step) * between_runs_ + within));
    }
    next_ += AlongK ? Depth : Depth * between_runs_;
  }

  __device__ double operator()(int stage, int row, int k) const {
    return shared_[stage * tile_size + (AlongK ? row * pitch + k : k * pitch + row)];
  }

 private:
  const double* next_;
  long long between_runs_;
  double* shared_;
};

// A warp computes WarpM x WarpN elements. `Stages` tiles of each operand are in shared memory or on
// their way there.
template <int TileM, int TileN, int TileK, int WarpM, int WarpN, int Stages, bool AAlongK,
          bool BAlongK>
__global__ void __launch_bounds__(TileM / WarpM * TileN / WarpN * 32)
    gemm_tensor(long long m, long long n, int k, int share, int slices, double alpha,
                const double* a, Place a_at, const double* b, Place b_at, double beta, double* c,
                Place c_at) {
  constexpr int threads = TileM / WarpM * TileN / WarpN * 32;
  using A = Operand<TileM, TileK, threads, AAlongK>;
  using B = Operand<TileN, TileK, threads, BAlongK>;
  extern __shared__ __align__(16) double shared[];

  const long long top = static_cast<long long>(blockIdx.x) * TileM;
  const long long left = static_cast<long long>(blockIdx.y) * TileN;
  const int batch = blockIdx.z / slices;
  const int start = blockIdx.z % slices * share;
  const int tiles = min(share, k - start) / TileK;
  A a_tiles(a + a_at(top, start, batch), a_at, shared);
  B b_tiles(b + b_at(left, start, batch), b_at, shared + Stages * A::tile_size);

  const auto fetch = [&](int tile) {
    if (tile < tiles) {
      a_tiles.fetch(tile % Stages);
      b_tiles.fetch(tile % Stages);
    }
    asm volatile("cp.async.commit_group;");
  };
  for (int tile = 0; tile < Stages - 1; ++tile) fetch(tile);

  const int warp = threadIdx.x / 32;
  const int warp_top = warp % (TileM / WarpM) * WarpM;
  const int warp_left = warp / (TileM / WarpM) * WarpN;
  const int g = threadIdx.x % 32 / 4;
  const int t = threadIdx.x % 4;
  double sums[WarpM / 16][WarpN / 8][4] = {};

  for (int tile = 0; tile < tiles; ++tile) {
    asm volatile("cp.async.wait_group %0;" ::"n"(Stages - 2) : "memory");
    __syncthreads();
    fetch(tile + Stages - 1);
    const int stage = tile % Stages;
#pragma unroll
    for (int depth = 0; depth < TileK; depth += 4) {
#pragma unroll
      for (int i = 0; i < WarpM / 16; ++i) {
        const double upper = a_tiles(stage, warp_top + 16 * i + g, depth + t);
        const double lower = a_tiles(stage, warp_top + 16 * i + 8 + g, depth + t);
#pragma unroll
        for (int j = 0; j < WarpN / 8; ++j) {
          multiply_add(sums[i][j], upper, lower, b_tiles(stage, warp_left + 8 * j + g, depth + t));
        }
      }
    }
  }

#pragma unroll
  for (int block = 0; block < WarpM / 16 * WarpN / 8; ++block) {
    const int i = block / (WarpN / 8), j = block % (WarpN / 8);
#pragma unroll
    for (int e = 0; e < 4; ++e) {
      const long long row = top + warp_top + 16 * i + 8 * (e / 2) + g;
      const long long column = left + warp_left + 8 * j + 2 * t + e % 2;
      if (row >= m || column >= n) continue;
      double& out = c[c_at(row, column, blockIdx.z)];
      out = alpha * sums[i][j][e] + (beta == 0 ? 0 : beta * out);
    }
  }
}
