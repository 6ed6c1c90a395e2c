// x = alpha x.
kernel void scal(long n, long packs, number alpha, global number* x, long x_first, long x_step) {
  const long item = get_global_id(0);
  const long i = after_packs(item, packs);
  if (item < packs) {
    global pack* out = (global pack*)(x + x_first) + item;
    *out = pack_multiply(*out, alpha);
  } else if (i < n) {
    global number* out = x + x_first + i * x_step;
    *out = multiply(*out, alpha);
  }
}
