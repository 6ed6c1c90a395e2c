// Few work-items, each with a long loop over single words: the highest of its values, and where.
kernel void peaks(global const float* in, global float* out, int n) {
  float highest = 0;
  int place = 0;
  for (int i = get_global_id(0); i < n; i += get_global_size(0)) {
    const float value = in[i];
    if (value > highest) highest = value, place = i;
  }
  out[get_global_id(0)] = highest + (float)place / n;
}
