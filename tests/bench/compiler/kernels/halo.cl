// Neighbours from a tile in local memory, or from global memory beyond the tile's edge: differences
// along the rows of a cube of side n, summed up each column. Groups are 32 x 4.
kernel void halo(global const float* in, global float* out, int n) {
  local float tile[4][32];
  const int x = get_global_id(0), i = get_local_id(0), j = get_local_id(1);
  const int left = x > 0 ? -1 : 0, right = x < n - 1 ? 1 : 0;
  float sum = 0;
  for (int z = 0, at = get_global_id(1) * n + x; z < n; ++z, at += n * n) {
    tile[j][i] = in[at];
    barrier(CLK_LOCAL_MEM_FENCE);
    const float before = i == 0 ? in[at + left] : tile[j][i - 1];
    const float after = i == 31 ? in[at + right] : tile[j][i + 1];
    out[at] = sum = 0.5f * sum + after - before;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}
