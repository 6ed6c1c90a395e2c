// Each group counts its share of numbers from 0 to 1 into 256 bins.
kernel void histogram(global const float4* in, global float* out, int n) {
  local uint bins[256];
  bins[get_local_id(0)] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (size_t i = get_global_id(0); i < n / 4; i += get_global_size(0)) {
    const uchar4 bin = convert_uchar4_sat(in[i] * 256);
    atomic_inc(bins + bin.x);
    atomic_inc(bins + bin.y);
    atomic_inc(bins + bin.z);
    atomic_inc(bins + bin.w);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] = bins[get_local_id(0)];
}
