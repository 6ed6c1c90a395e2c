// global: 1
// local: 1
// checks: vectors of bytes and shorts keep their signs and lanes through memory
// expect: -1 -2 2 -128 -33686019 -6 65530 7
kernel void test(global const int* in, global int* out) {
  global char4* quads = (global char4*)(out + 16);
  global char16* wide = (global char16*)(out + 32);
  global short2* pairs = (global short2*)(out + 48);
  quads[in[1]] = (char4)(-in[1], -in[2], in[2], in[128]);
  wide[in[1]] = (char16)(-in[3]);
  pairs[in[1]] = (short2)(-in[6], in[7]);
  barrier(CLK_GLOBAL_MEM_FENCE);
  vstore4(convert_int4(quads[in[2] - 1]), 0, out);
  out[4] = as_int4(wide[in[2] - 1]).w;
  out[5] = pairs[in[2] - 1].x;
  out[6] = as_ushort2(pairs[in[2] - 1]).x;
  out[7] = pairs[in[2] - 1].y;
}
