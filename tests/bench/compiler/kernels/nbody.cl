// The pull on each of n bodies, whose w is their mass.
kernel void nbody(global const float4* in, global float4* out, int n) {
  local float4 tile[256];
  const float3 here = in[get_global_id(0)].xyz;
  float3 pull = 0;
  for (int first = 0; first < n; first += 256) {
    tile[get_local_id(0)] = in[first + get_local_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int j = 0; j < 256; ++j) {
      const float3 apart = tile[j].xyz - here;
      const float inverse = rsqrt(dot(apart, apart) + 0.01f);
      pull += apart * (tile[j].w * inverse * inverse * inverse);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  out[get_global_id(0)] = (float4)(pull, 0);
}
