// Divisions of a size_t that fits in 32 bits: a cube of side n, with its outer axes swapped.
kernel void coordinates(global const float* in, global float* out, int n) {
  const size_t at = get_global_id(0);
  const size_t x = at % n, y = at / n % n, z = at / n / n;
  out[at] = in[(y * n + z) * n + x];
}
