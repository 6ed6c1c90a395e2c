// 64-bit division by constants: n steps of a generator modulo a prime, and a digit of each.
kernel void residues(global const float* in, global float* out, int n) {
  const uint item = get_global_id(0);
  ulong state = as_uint(in[item]) + (ulong)item, digits = 0;
  for (int step = 0; step < n; ++step) {
    state = (state * 48271 + 11) % 100000000003ul;
    digits += state / 1000 % 10;
  }
  out[item] = digits;
}
