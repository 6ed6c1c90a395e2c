// An inclusive scan of each run of 1024 numbers.
kernel __attribute__((reqd_work_group_size(256, 1, 1)))
void scan(global const float4* restrict in, global float4* restrict out, int n) {
  local float sums[2][256];
  const int id = get_local_id(0);
  float4 four = in[get_global_id(0)];
  four.y += four.x;
  four.z += four.y;
  four.w += four.z;

  int side = 0;
  sums[side][id] = four.w;
  for (int step = 1; step < 256; step *= 2, side ^= 1) {
    barrier(CLK_LOCAL_MEM_FENCE);
    sums[side ^ 1][id] = sums[side][id] + (id >= step ? sums[side][id - step] : 0);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] = four + (id > 0 ? sums[side][id - 1] : 0);
}
