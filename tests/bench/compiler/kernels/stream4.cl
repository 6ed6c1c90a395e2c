kernel void stream4(global const float4* in, global float4* out, int n) {
  const size_t i = get_global_id(0);
  out[i] = 2.5f * in[i] + in[n / 4 + i];
}
