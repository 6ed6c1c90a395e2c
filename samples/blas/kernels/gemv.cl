// y = alpha A x + beta y, in one kernel for each layout of A.
//
// A team is a rectangle of items, 2^`width_bits` wide along the direction in which A is contiguous.
// The columns are cut into slices of `share`; the teams of slice s write to matrix s of y's batch.
// The host defines STRIP, the packs of y that one item of `gemv_by_columns` sums.

// How many of first, first + step, ... are below `end`. A loop that counts them, unlike one that
// compares with `end`, unrolls with no branches between its loads.
INLINE int count_steps(int first, int step, int end) { return (end - first + step - 1) / step; }

// Rows are contiguous: each line of items takes the dot product of one row with x.
kernel GROUP_OF(TEAM) void gemv_by_rows(long m, long n, int share, int width_bits, int aligned,
                                        int conjugate, number alpha, global const number* a,
                                        Place a_at, global const number* x, Place x_at, number beta,
                                        global number* y, Place y_at) {
  local number shared[TEAM];
  const int id = get_local_id(0);
  const int width = 1 << width_bits;
  const int across = id & (width - 1);
  const long row = (get_group_id(0) * (long)TEAM + id) >> width_bits;
  const long start = get_group_id(1) * (long)share;
  const int count = row < m ? min(n - start, (long)share) : 0;
  const int packs = aligned ? count / PACK : 0;
  a += position(a_at, row, start, 0);
  x += position(x_at, start, 0, 0);

  number sums[PACK] = {0};
  OVERLAP_LOADS
  for (int step = 0; step < count_steps(across, width, packs); ++step) {
    const pack as = ((global const pack*)a)[across + step * width];
    const pack xs = ((global const pack*)x)[across + step * width];
#pragma unroll
    for (int l = 0; l < PACK; ++l) {
      sums[l] = multiply_add(conjugate_if(conjugate, lane(as, l)), lane(xs, l), sums[l]);
    }
  }
  number sum = 0;
  const int first_lone = packs * PACK + across;
  OVERLAP_LOADS
  for (int step = 0; step < count_steps(first_lone, width, count); ++step) {
    const int j = first_lone + step * width;
    sum = multiply_add(conjugate_if(conjugate, a[j]), x[j * x_at.row], sum);
  }
#pragma unroll
  for (int l = 0; l < PACK; ++l) sum += sums[l];

#if TEAM > 1
  for (int half_width = width / 2; half_width > 0; half_width /= 2) {
    if (across >= half_width && across < 2 * half_width) shared[id] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (across < half_width) sum += shared[id + half_width];
  }
#endif
  if (across == 0 && row < m) update(y + position(y_at, row, 0, get_group_id(1)), alpha, sum, beta);
}

// The first `count` numbers at an unaligned address, and zeros after them.
INLINE pack gather(global const number* from, long count) {
  Unpacked numbers;
#pragma unroll
  for (int l = 0; l < PACK; ++l) numbers.at[l] = l < count ? from[l] : (number)0;
  return numbers.whole;
}

// Columns are contiguous: each line of items takes some of the columns, and the lines are summed at
// the end. The sum of conj(a) x is found as the conjugate of the sum of a conj(x).
kernel GROUP_OF(TEAM) void gemv_by_columns(long m, long n, int share, int width_bits, int aligned,
                                           int conjugate, number alpha, global const number* a,
                                           Place a_at, global const number* x, Place x_at,
                                           number beta, global number* y, Place y_at) {
  local pack shared[TEAM];
  const int id = get_local_id(0);
  const int width = 1 << width_bits;
  const int lines = TEAM >> width_bits;
  const int line = id >> width_bits;
  const long row = (get_group_id(0) * (long)width + (id & (width - 1))) * (STRIP * PACK);
  const long start = get_group_id(1) * (long)share;
  const int count = row < m ? min(n - start, (long)share) : 0;
  a += position(a_at, row, start, 0);
  x += position(x_at, start, 0, 0);

  pack sums[STRIP];
  for (int p = 0; p < STRIP; ++p) sums[p] = 0;
  if (aligned && row + STRIP * PACK <= m) {
    OVERLAP_LOADS
    for (int step = 0; step < count_steps(line, lines, count); ++step) {
      const int j = line + step * lines;
      global const pack* column = (global const pack*)(a + j * a_at.column);
      const number factor = conjugate_if(conjugate, x[j * x_at.row]);
      for (int p = 0; p < STRIP; ++p) sums[p] = pack_multiply_add(column[p], factor, sums[p]);
    }
  } else {
    for (int j = line; j < count; j += lines) {
      const number factor = conjugate_if(conjugate, x[j * x_at.row]);
      for (int p = 0; p < STRIP && row + p * PACK < m; ++p) {
        const pack as = gather(a + j * a_at.column + p * PACK, m - row - p * PACK);
        sums[p] = pack_multiply_add(as, factor, sums[p]);
      }
    }
  }

  for (int p = 0; p < STRIP; ++p) {
#if TEAM > 1
    for (int half_team = TEAM / 2; half_team >= width; half_team /= 2) {
      if (id >= half_team && id < 2 * half_team) shared[id] = sums[p];
      barrier(CLK_LOCAL_MEM_FENCE);
      if (id < half_team) sums[p] += shared[id + half_team];
    }
    if (STRIP > 1) barrier(CLK_LOCAL_MEM_FENCE);
#endif
#pragma unroll
    for (int l = 0; l < PACK; ++l) {
      const long i = row + p * PACK + l;
      const number sum = conjugate_if(conjugate, lane(sums[p], l));
      if (line == 0 && i < m) update(y + position(y_at, i, 0, get_group_id(1)), alpha, sum, beta);
    }
  }
}
