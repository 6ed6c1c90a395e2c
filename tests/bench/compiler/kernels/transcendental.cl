kernel void transcendental(global const float* in, global float* out, int n) {
  float x = in[get_global_id(0)], sum = 0;
  for (int i = 0; i < n; ++i) {
    sum += sin(x) * exp(-0.1f * x) + log(x + 1) / sqrt(x + 2);
    x += 0.125f;
  }
  out[get_global_id(0)] = sum;
}
