// global: 1
// local: 1
// checks: wide and odd vloads and vstores touch exactly their elements in every address space
// expect: 0 4 5 6 0 32 17 -3 4 3 0 7 1 15360 0 16896
constant char bytes[] = {1, -2, -3, 4, 5, 6, 7, 8, 9};

kernel void test(global const int* in, global int* out) {
  vstore3(vload3(in[1], in + 1), 0, out + 1);
  local short shorts[20];
  vstore16(convert_short16(vload16(1, in + 1)), 0, shorts + in[1]);
  out[5] = shorts[16];
  out[6] = shorts[1];
  const char8 eight = vload8(0, bytes + in[1]);
  out[7] = eight.s1;
  out[8] = eight.s2;

  ushort halves[12] __attribute__((aligned(16))) = {0};
  vstorea_half3((float3)(1, 2, 3), in[1], (half*)halves);
  out[9] = vloada_half3(in[1], (half*)halves).z;
  out[10] = halves[3];
  vstore_half3((float3)(5, 6, 7), in[3], (half*)halves);
  out[11] = vload_half(in[11], (half*)halves);
  out[12] = vload_half3(in[1], (half*)halves).y;
  out[13] = halves[4];
  out[14] = halves[8];
  out[15] = halves[6];
}
