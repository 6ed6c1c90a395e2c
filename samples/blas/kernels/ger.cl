// A = alpha x y^T + A, where either vector may be conjugated. An item takes COLUMNS elements of a
// row, and loads them all before it stores any, so that the loads overlap.
kernel void ger(long m, long n, number alpha, global const number* x, Place x_at, int conjugate_x,
                global const number* y, Place y_at, int conjugate_y, global number* a, Place a_at) {
  const long row = item_id(0);
  const long first = item_id(1) * COLUMNS;
  if (row >= m) return;
  const number left = scaled(alpha, conjugate_if(conjugate_x, x[position(x_at, row, 0, 0)]));

  number sums[COLUMNS];
#pragma unroll
  for (int j = 0; j < COLUMNS; ++j) {
    if (first + j >= n) continue;
    const number right = conjugate_if(conjugate_y, y[position(y_at, first + j, 0, 0)]);
    sums[j] = multiply_add(left, right, a[position(a_at, row, first + j, 0)]);
  }
#pragma unroll
  for (int j = 0; j < COLUMNS; ++j) {
    if (first + j < n) a[position(a_at, row, first + j, 0)] = sums[j];
  }
}
