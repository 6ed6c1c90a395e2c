// The conformance suite's kernels. A plugin for another language brings the same ones, with the
// same names and parameters; it may leave out the last two if it has no local memory.

#ifndef BIAS
#define BIAS 0
#endif

typedef struct {
  int x;
  float y;
} Pair;

kernel void axpy(float a, global const float* x, global float* y, uint n) {
  const size_t i = get_global_id(0);
  if (i < n) y[i] = a * x[i] + y[i] + BIAS;
}

// Steps that do not commute, so the result shows their order. Many rounds keep a queue busy.
kernel void advance(global uint* state, uint add, uint rounds) {
  uint value = state[get_global_id(0)];
  for (uint step = 0; step < rounds; ++step) value = (value ^ value >> 15) * 1664525u + add;
  state[get_global_id(0)] = value;
}

// Each work-item writes its global ID, local ID and group size.
kernel void ids(global uint* out) {
  size_t item = 0;
  for (int axis = 2; axis >= 0; --axis) {
    item = item * get_global_size(axis) + get_global_id(axis) - get_global_offset(axis);
  }
  for (int axis = 0; axis < 3; ++axis) {
    out[9 * item + axis] = get_global_id(axis);
    out[9 * item + 3 + axis] = get_local_id(axis);
    out[9 * item + 6 + axis] = get_local_size(axis);
  }
}

kernel void mixed(global long* out, char a, ushort b, int c, long d, float e, Pair f) {
  out[0] = a;
  out[1] = b;
  out[2] = c;
  out[3] = d;
  out[4] = (long)(e * 4);
  out[5] = f.x;
  out[6] = (long)(f.y * 4);
}

kernel void store_at(global uchar* bytes, ulong at, uchar value) { bytes[at] = value; }

// For groups of 64.
kernel void reverse_groups(global uint* data) {
  local uint tile[64];
  tile[get_local_id(0)] = data[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  data[get_global_id(0)] = tile[63 - get_local_id(0)];
}

kernel void reverse_sized(global uint* data, local uint* scratch) {
  scratch[get_local_id(0)] = data[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  data[get_global_id(0)] = scratch[get_local_size(0) - 1 - get_local_id(0)];
}
