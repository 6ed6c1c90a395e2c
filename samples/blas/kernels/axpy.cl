// y = alpha x + y.
kernel void axpy(long n, long packs, number alpha, global const number* x, long x_first,
                 long x_step, global number* y, long y_first, long y_step) {
  const long item = get_global_id(0);
  const long i = after_packs(item, packs);
  if (item < packs) {
    global pack* out = (global pack*)(y + y_first) + item;
    *out = pack_multiply_add(((global const pack*)(x + x_first))[item], alpha, *out);
  } else if (i < n) {
    global number* out = y + y_first + i * y_step;
    *out = multiply_add(x[x_first + i * x_step], alpha, *out);
  }
}
