// Integer products that are added to one of their factors: n steps of three coupled generators.
kernel void congruences(global const float* in, global float* out, int n) {
  const uint item = get_global_id(0);
  uint a = as_uint(in[item]), b = item, c = ~item;
  for (int step = 0; step < n; ++step) {
    a = (a * b + b) ^ step;
    b = b * c + c;
    c = c * a + a;
  }
  out[item] = (a ^ b ^ c) >> 8;
}
