// global: 4
// local: 4
// checks: goto into the middle of a loop, out of two loops at once, and a switch that enters a loop
// expect: 22 21 22 21 0 11 22 33 1 2 3 4
kernel void test(global const int* in, global int* out) {
  const int id = get_global_id(0);
  int sum = 0, i = 0;
  if (in[id] & 1) goto middle;
  while (i < in[2]) {
    sum += 1;
  middle:
    sum += 10;
    ++i;
  }
  out[id] = sum;

  int row, column;
  for (row = 0; row < in[9]; ++row) {
    for (column = 0; column < in[9]; ++column) {
      if (row == id && column == id) goto found;
    }
  }
found:
  out[4 + id] = row * 10 + column;

  int count = in[id + 1], steps = 0, rounds = (count + 2) / 3;
  switch (count % 3) {
    case 0: do { ++steps;
    case 2:      ++steps;
    case 1:      ++steps;
            } while (--rounds > 0);
  }
  out[8 + id] = steps;
}
