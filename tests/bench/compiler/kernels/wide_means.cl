// A short loop over wide vectors: the mean of 16 planes, each of n of them.
kernel void wide_means(global const float* in, global float* out, int n) {
  global const float16* planes = (global const float16*)in;
  uint at = get_global_id(0);
  float16 sum = 0;
  for (int plane = 0; plane < 16; ++plane, at += n) sum += planes[at];
  const float4 part = sum.lo.lo + sum.lo.hi + sum.hi.lo + sum.hi.hi;
  out[get_global_id(0)] = (part.x + part.y + part.z + part.w) / 256;
}
