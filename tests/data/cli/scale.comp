#version 450
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { float x[]; };
layout(push_constant) uniform Push { float by; };

void main() { x[gl_GlobalInvocationID.x] *= by; }
