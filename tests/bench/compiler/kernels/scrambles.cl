// Rotations of 64 bits, as hashes use them: n steps of three coupled words.
kernel void scrambles(global const float* in, global float* out, int n) {
  const uint item = get_global_id(0);
  ulong a = as_uint(in[item]), b = item, c = ~b;
  for (int step = 0; step < n; ++step) {
    a += rotate(b, 7ul) ^ rotate(b, 23ul) ^ rotate(b, 45ul);
    b += rotate(c, 11ul) ^ rotate(c, 37ul) ^ rotate(a, 58ul);
    c ^= a + rotate(b, a);
  }
  out[item] = (a ^ b ^ c) >> 40;
}
