// The product of A transposed and B, both n by n, in tiles of 128 by 128 with 8 by 8 a work-item.
#define DEPTH 8

kernel __attribute__((reqd_work_group_size(16, 16, 1)))
void gemm(global const float4* restrict in, global float4* restrict out, int n) {
  local float4 a_tile[DEPTH][32], b_tile[DEPTH][32];
  const int x = get_local_id(0), y = get_local_id(1), quads = n / 4;
  const int row = (y * 16 + x) / 32, column = (y * 16 + x) % 32;
  global const float4* a = in + get_group_id(1) * 32 + column;
  global const float4* b = in + n * quads + get_group_id(0) * 32 + column;

  float4 sums[8][2] = {{0}};
  for (int first = 0; first < n; first += DEPTH) {
    a_tile[row][column] = a[(first + row) * quads];
    b_tile[row][column] = b[(first + row) * quads];
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
    for (int k = 0; k < DEPTH; ++k) {
      const float4 low = a_tile[k][y], high = a_tile[k][16 + y];
      const float scales[8] = {low.x, low.y, low.z, low.w, high.x, high.y, high.z, high.w};
#pragma unroll
      for (int i = 0; i < 8; ++i) {
        sums[i][0] += scales[i] * b_tile[k][x];
        sums[i][1] += scales[i] * b_tile[k][16 + x];
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
#pragma unroll
  for (int i = 0; i < 8; ++i) {
    const int out_row = get_group_id(1) * 128 + i / 4 * 64 + y * 4 + i % 4;
    out[out_row * quads + get_group_id(0) * 32 + x] = sums[i][0];
    out[out_row * quads + get_group_id(0) * 32 + 16 + x] = sums[i][1];
  }
}
