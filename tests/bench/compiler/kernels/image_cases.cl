// Doubles the size of an image's first quarter. Neighbours take four different ways, which share
// four of their reads.
constant sampler_t nearest = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

float weight(int step, int odd) { return odd ? 0.5f : step == 0 ? 0.5f : 0.25f; }

float4 blend(read_only image2d_t in, int2 at, int odd_x, int odd_y) {
  float4 sum = 0;
  for (int y = odd_y - 1; y <= 1; ++y) {
    for (int x = odd_x - 1; x <= 1; ++x) {
      sum += weight(x, odd_x) * weight(y, odd_y) * read_imagef(in, nearest, at + (int2)(x, y));
    }
  }
  return sum;
}

kernel void image_cases(read_only image2d_t in, write_only image2d_t out) {
  const int2 at = (int2)(get_global_id(0), get_global_id(1));
  float4 colour;
  switch (at.x % 2 + at.y % 2 * 2) {
    case 0:
      colour = blend(in, at / 2, 0, 0);
      break;
    case 1:
      colour = blend(in, at / 2, 1, 0);
      break;
    case 2:
      colour = blend(in, at / 2, 0, 1);
      break;
    default:
      colour = blend(in, at / 2, 1, 1);
  }
  write_imagef(out, at, colour);
}
