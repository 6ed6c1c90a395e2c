// The mean of nine texels of a row, in red alone. A loop of one round fetches the
// margins, and a group of 1,024 has room beside another only at 32 registers.
constant sampler_t nearest = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
#define RED(column, line) read_imagef(in, nearest, (int2)(column, line)).x

kernel void image_rows(read_only image2d_t in, write_only image2d_t out) {
  local float row[1024 + 8];
  const int lane = get_local_id(0), size = get_local_size(0), y = get_global_id(1);
  const int start = get_group_id(0) * size, reach = min(get_image_width(in), 4);
  float4 colour = read_imagef(in, nearest, (int2)(start + lane, y));
  row[reach + lane] = colour.x;
  for (int round = 0; round <= reach / size; ++round) {
    const int far = round * size + lane;
    if (far >= reach) continue;
    row[reach - 1 - far] = RED(start - 1 - far, y);
    row[reach + size + far] = RED(start + size + far, y);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  colour.x = 0;
  for (int i = 0; i <= 2 * reach; ++i) colour.x += row[lane + i] / 9;
  write_imagef(out, (int2)(start + lane, y), colour);
}
