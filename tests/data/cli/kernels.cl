typedef struct {
  int count;
  float weight;
} Pair;

kernel void saxpy(float a, global const float* x, global float* y, uint n) {
  size_t i = get_global_id(0);
  if (i < n) y[i] += a * x[i];
}

kernel void ids(global int* out) {
  size_t x = get_global_id(0), y = get_global_id(1);
  out[(y - get_global_offset(1)) * get_global_size(0) + x - get_global_offset(0)] =
      1000 * get_local_size(0) + 10 * y + x;
}

kernel void mixed(global long* wide, global float3* points, global Pair* pairs, long big,
                  float3 shift, Pair pair, local int* scratch) {
  scratch[0] = pair.count;
  wide[0] = big;
  points[1] += shift;
  pairs[0].count = scratch[0];
}
