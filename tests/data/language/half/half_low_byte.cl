// global: 1
// local: 1
// checks: storing the low byte of a half's bits converts nothing
// expect: 64 192 16576 -1065336640
// needs: defined(cl_khr_fp16)
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
kernel void test(global const int* in, global int* out) {
  *(global uchar*)out = as_ushort((half)in[200]);                // 0x5a40
  *(global uchar*)(out + 1) = as_ushort((half)in[3] * 4.5h);     // 0x4ac0
  const half4 four = convert_half4((int4)(in[27], in[200], in[9], in[27]));
  *(global uchar2*)(out + 2) = convert_uchar2(as_ushort2(four.xy));
  *(global uchar4*)(out + 3) = convert_uchar4(as_ushort4(four));
}
