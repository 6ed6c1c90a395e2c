// global: 64
// local: 64
// checks: restrict does not let a value be kept, or a store be dropped, across a barrier
// expect: 101 102 103 104
void rotate_left(local int* restrict ring, global int* restrict out, int id) {
  ring[id] = id;
  barrier(CLK_LOCAL_MEM_FENCE);
  const int next = ring[(id + 1) % 64];
  barrier(CLK_LOCAL_MEM_FENCE);
  ring[id] = 0;
  out[64 + id] = next;
}

kernel void test(global const int* restrict in, global int* restrict out) {
  local int ring[64];
  const int id = get_local_id(0);
  rotate_left(ring, out, id);
  out[id] = 0;
  barrier(CLK_GLOBAL_MEM_FENCE);
  out[(id + 63) % 64] = 100;
  barrier(CLK_GLOBAL_MEM_FENCE);
  out[id] += out[64 + id];
}
