// x = alpha x.
kernel void scal(long n, long span, number alpha, global number* x, long x_first, long x_step) {
  const long i = lone_number(span);
  if (takes_packs(span)) {
    global pack* out = (global pack*)(x + x_first);
    FOR_EACH_PACK(p) out[p] = pack_multiply(out[p], alpha);
  } else if (i < n) {
    global number* out = x + x_first + i * x_step;
    *out = multiply(*out, alpha);
  }
}
