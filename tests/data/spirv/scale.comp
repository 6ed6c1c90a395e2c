#version 460
layout(local_size_x_id = 0) in;
layout(binding = 0) buffer Values { double values[]; };
layout(push_constant) uniform Arguments { double factor; };
void main() { values[gl_GlobalInvocationID.x] *= factor; }
