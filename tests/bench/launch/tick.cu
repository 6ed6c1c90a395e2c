extern "C" __global__ void tick(unsigned* counters, unsigned add) { counters[threadIdx.x] += add; }
