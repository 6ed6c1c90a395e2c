// global: 10
// local: 10
// checks: loops with a run-time step run exactly their iterations, in order, for every trip count
// expect: 0 0 3 12 33 78 171 360 741 1506 250 253 0 3 6 9 12 15 18 21 0 1 3 6 10 15 21 28 36 45
kernel void test(global const int* in, global int* out) {
  const int id = get_global_id(0), step = in[3];
  int folded = 0;
  for (int i = 0; i < id * step; i += step) folded = folded * 2 + in[i];
  out[id] = folded;

  // The counter wraps round.
  int last = 0;
  for (uchar i = 250; i != (uchar)(253 + id * step); i += step) last = in[i];
  out[10 + id] = last;

  // Each iteration reads what the one before wrote.
  if (id > 0) return;
  for (global int* p = out + 20; p < out + 20 + in[9]; p += in[1]) p[1] = p[0] + (p - out - 19);
}
