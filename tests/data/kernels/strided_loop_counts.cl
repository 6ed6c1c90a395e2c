// global: 27
// local: 27
// checks: a loop with a stride that is not a constant runs each round once and in order, for every count up to 26
// expect: 0 1 7 28 94 295 901 2722 8188 24589 73795 221416 664282 944307 735809 110318 331000 993049 882047 549044 598614 747327 144893 434746 255732 767269 204731
__kernel void test(__global const int* in, __global int* out) {
  const int stride = in[3], end = stride * get_global_id(0);
  int digest = 0;
  for (int i = 0; i < end; i += stride) digest = (digest * 3 + in[i] + 1) & 0xFFFFF;
  out[get_global_id(0)] = digest;
}
