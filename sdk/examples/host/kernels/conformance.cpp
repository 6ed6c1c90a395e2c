// The conformance suite's kernels. Those that need barriers are optional, and left out.
#ifndef BIAS
#define BIAS 0
#endif

struct Pair {
  int x;
  float y;
};

KERNEL(axpy, float a, const float* x, float* y, uint32_t n) {
  const uint64_t i = global_id(0);
  if (i < n) y[i] = a * x[i] + y[i] + BIAS;
}

KERNEL(advance, uint32_t* state, uint32_t add, uint32_t rounds) {
  uint32_t value = state[global_id(0)];
  for (uint32_t round = 0; round < rounds; ++round) value = (value ^ value >> 15) * 1664525U + add;
  state[global_id(0)] = value;
}

KERNEL(ids, uint32_t* out) {
  uint64_t k = 0;
  for (int axis = 2; axis >= 0; --axis) {
    k = k * global_size(axis) + global_id(axis) - global_offset(axis);
  }
  for (int axis = 0; axis < 3; ++axis) {
    out[9 * k + axis] = global_id(axis);
    out[9 * k + 3 + axis] = local_id(axis);
    out[9 * k + 6 + axis] = local_size(axis);
  }
}

KERNEL(mixed, int64_t* out, int8_t a, uint16_t b, int32_t c, int64_t d, float e, Pair f) {
  const int64_t values[] = {a, b, c, d, int64_t(e * 4), f.x, int64_t(f.y * 4)};
  for (const int64_t value : values) *out++ = value;
}

KERNEL(store_at, uint8_t* bytes, uint64_t at, uint8_t value) { bytes[at] = value; }
