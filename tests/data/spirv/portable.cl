typedef struct {
  uint words[300];
} Block;

constant uint primes[] = {2, 3, 5, 7, 11};

kernel void pick(global uint* out, Block block, uint at) {
  out[get_global_id(0)] += block.words[at] * primes[at % 5];
}

kernel void walk(global uint* state, global const uint* rounds) {
  uint value = 1;
  for (uint step = 0; step < *rounds; ++step) value = (value ^ value >> 15) * 1664525u;
  *state = value;
}

kernel void fused(global float* x) { x[0] = fma(x[0], x[0], x[1]); }
