#version 460
// The kernels of conformance.cl, in GLSL. A shader has one, which KERNEL_name chooses.
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_shader_explicit_arithmetic_types : require

#ifndef BIAS
#define BIAS 0
#endif

layout(local_size_x_id = 0, local_size_y_id = 1, local_size_z_id = 2) in;
#define i gl_GlobalInvocationID.x

#if defined(KERNEL_axpy)
layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) buffer Y { float y[]; };
layout(push_constant) uniform Values { float a; uint n; };
void main() {
  if (i < n) y[i] = a * x[i] + y[i] + BIAS;
}

#elif defined(KERNEL_advance)
layout(binding = 0) buffer State { uint state[]; };
layout(push_constant) uniform Values { uint add; uint rounds; };
void main() {
  uint value = state[i];
  for (uint step = 0; step < rounds; ++step) value = (value ^ value >> 15) * 1664525u + add;
  state[i] = value;
}

#elif defined(KERNEL_ids)
layout(binding = 0) buffer Out { uint result[]; };
void main() {
  const uvec3 size = gl_NumWorkGroups * gl_WorkGroupSize;
  const uint item = (gl_GlobalInvocationID.z * size.y + gl_GlobalInvocationID.y) * size.x + i;
  for (int axis = 0; axis < 3; ++axis) {
    result[9 * item + axis] = gl_GlobalInvocationID[axis];
    result[9 * item + 3 + axis] = gl_LocalInvocationID[axis];
    result[9 * item + 6 + axis] = gl_WorkGroupSize[axis];
  }
}

#elif defined(KERNEL_mixed)
struct Pair {
  int x;
  float y;
};
layout(binding = 0) buffer Out { int64_t result[]; };
// Many devices take no push constants narrower than 32 bits.
layout(push_constant) uniform Values { int a; uint b; int c; int64_t d; float e; Pair f; };
void main() {
  result[0] = a;
  result[1] = int64_t(b);
  result[2] = c;
  result[3] = d;
  result[4] = int64_t(e * 4);
  result[5] = f.x;
  result[6] = int64_t(f.y * 4);
}

#elif defined(KERNEL_store_at)
layout(buffer_reference, buffer_reference_align = 1) buffer Byte { uint8_t value; };
layout(push_constant) uniform Values { Byte bytes; uint64_t at; uint value; };
void main() { Byte(uint64_t(bytes) + at).value = uint8_t(value); }

#elif defined(KERNEL_reverse_groups)
layout(binding = 0) buffer Data { uint data[]; };
shared uint tile[64];
void main() {
  tile[gl_LocalInvocationID.x] = data[i];
  barrier();
  data[i] = tile[63 - gl_LocalInvocationID.x];
}
#endif
