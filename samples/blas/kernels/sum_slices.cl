// C = alpha (the sum of `slices` matrices) + beta C, added in order so that every run gives the
// same bits. With no slices, C = beta C.
kernel void sum_slices(long m, long n, int slices, number alpha, global const number* parts,
                       Place parts_at, number beta, global number* c, Place c_at) {
  const long row = item_id(0);
  const long column = item_id(1);
  const long batch = item_id(2);
  if (row >= m || column >= n) return;

  parts += position(parts_at, row, column, batch * slices);
  number sum = 0;
#pragma unroll 8
  for (int s = 0; s < slices; ++s) sum += parts[s * parts_at.batch];
  update(c + position(c_at, row, column, batch), alpha, sum, beta);
}
