// y = alpha x + y.
kernel void axpy(long n, long span, number alpha, global const number* x, long x_first, long x_step,
                 global number* y, long y_first, long y_step) {
  const long i = lone_number(span);
  if (takes_packs(span)) {
    global const pack* in = (global const pack*)(x + x_first);
    global pack* out = (global pack*)(y + y_first);
    FOR_EACH_PACK(p) out[p] = pack_multiply_add(in[p], alpha, out[p]);
  } else if (i < n) {
    global number* out = y + y_first + i * y_step;
    *out = multiply_add(x[x_first + i * x_step], alpha, *out);
  }
}
