// Each group leaves one partial sum.
kernel void reduction(global const float* in, global float* out, int n) {
  local float sums[256];
  const int id = get_local_id(0);
  float sum = 0;
  for (int i = get_global_id(0); i < n; i += get_global_size(0)) sum += in[i];
  sums[id] = sum;
  for (int step = get_local_size(0) / 2; step > 0; step /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id < step) sums[id] += sums[id + step];
  }
  if (id == 0) out[get_group_id(0)] = sums[0];
}
