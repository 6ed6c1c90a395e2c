#version 460
#extension GL_EXT_buffer_reference : require

layout(local_size_x = 32) in;
layout(buffer_reference) buffer Counters { uint at[]; };
layout(push_constant) uniform Arguments { Counters counters; uint add; };

void main() { counters.at[gl_LocalInvocationID.x] += add; }
