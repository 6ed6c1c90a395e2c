#ifndef CELLS
#define CELLS 1  // For each work-item.
#endif

// One time step of heat in a ring of n cells.
kernel void diffuse(global const float* from, global float* to, uint n) {
  for (uint k = 0; k < CELLS; ++k) {
    uint i = get_global_id(0) + k * get_global_size(0);
    if (i < n) to[i] = 0.5f * from[i] + 0.25f * (from[(i + n - 1) % n] + from[(i + 1) % n]);
  }
}
