// y = x.
kernel void copy(long n, long packs, global const number* x, long x_first, long x_step,
                 global number* y, long y_first, long y_step) {
  const long item = get_global_id(0);
  const long i = after_packs(item, packs);
  if (item < packs) {
    ((global pack*)(y + y_first))[item] = ((global const pack*)(x + x_first))[item];
  } else if (i < n) {
    y[y_first + i * y_step] = x[x_first + i * x_step];
  }
}
