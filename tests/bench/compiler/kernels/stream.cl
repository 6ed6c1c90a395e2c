kernel void stream(global const float* restrict in, global float* restrict out, int n) {
  const int i = get_global_id(0);
  if (i < n) out[i] = 2.5f * in[i] + in[n + i];
}
