// global: 1
// local: 1
// checks: arithmetic on halves keeps NaN, infinity and the sign of zero, also beside constants
// expect: 1 1 0 32768 32768 0 1 1 1 15360 32768
// needs: defined(cl_khr_fp16)
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
kernel void test(global const int* in, global int* out) {
  const half2 huge = as_half2(0x7c007c00 + in[0]), minus_zero = as_half2(0x80008000 + in[0]);
  const half2 zero = as_half2(in[0]), one = as_half2(0x3c003c00 + in[0]);
  const half2 nothing = huge - huge;
  out[0] = isnan(nothing.x);
  out[1] = isnan((huge * 0.0h).y);
  out[2] = as_ushort((minus_zero + 0.0h).x);
  out[3] = as_ushort((-one * 0.0h).x);
  out[4] = as_ushort((-zero * one).y);
  out[5] = as_ushort((0.0h - zero).x);
  out[6] = isnan(fma(huge, (half2)0, one).x);
  out[7] = isnan((-huge + huge).y);
  out[8] = isnan(huge.x * 0.0h);
  out[9] = as_ushort(fmin(nothing, one).x);
  out[10] = as_ushort(fma(-zero, one, minus_zero).y);
}
