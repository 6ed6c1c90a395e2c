// Neighbours take three ways, which share one read.
constant sampler_t edge = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
#define READ(i) read_imagei(image, edge, (i) * along).x

kernel void ways(read_only image2d_t image, int2 along, global int* found) {
  const int i = get_global_id(0);
  switch (i % 3) {
    case 0: found[i] = READ(i - 1) * 3 + READ(i); break;
    case 1: found[i] = READ(i + 1) * 5 - READ(i); break;
    default: found[i] = (READ(i + 1) ^ READ(i)) + READ(i - 1);
  }
}
