// A loop whose loads stand between its sums: each work-item climbs one column of a cube of side n.
kernel void columns(global const float* in, global float* out, int n) {
  const int x = get_global_id(0), y = get_global_id(1);
  const int left = x > 0 ? -1 : 0, right = x < n - 1 ? 1 : 0;
  const int back = y > 0 ? -n : 0, front = y < n - 1 ? n : 0;
  float below = 0;
  for (int z = 0, at = y * n + x; z < n; ++z, at += n * n) {
    float level = 0.5f * below + 0.2f * in[at];
    level = 0.9f * level + 0.1f * in[at + left];
    level = 0.9f * level + 0.1f * in[at + right];
    level = 0.9f * level + 0.1f * in[at + back];
    out[at] = below = 0.9f * level + 0.1f * in[at + front];
  }
}
