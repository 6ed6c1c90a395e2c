// C = alpha A B^T + beta C for an m x k A and an n x k B of any size, layout and alignment.
//
// A group computes TILE x TILE elements, and each item 2 x 2 of them. The third dimension counts
// the slices of k, `share` deep, within each matrix of the batch; slices write to separate
// matrices of C's batch.
#define HALF (TILE / 2)
#define DEPTH 16

// Copies TILE rows and DEPTH columns to local memory, with zeros for those that do not exist.
// Neighbouring items read neighbouring addresses in either layout.
INLINE void stage(local number tile[DEPTH][TILE + 1], global const number* from, Place at,
                  long rows, int columns, int conjugate) {
#pragma unroll
  for (int step = 0; step < TILE * DEPTH / GROUP; ++step) {
    const int index = get_local_id(0) + step * GROUP;
    const int row = at.row == 1 ? index % TILE : index / DEPTH;
    const int column = at.row == 1 ? index / TILE : index % DEPTH;
    const bool inside = row < rows && column < columns;
    const number value = inside ? from[row * at.row + column * at.column] : (number)0;
    tile[column][row] = conjugate_if(conjugate, value);
  }
}

kernel GROUP_OF(GROUP) void gemm_direct(long m, long n, int k, int share, int slices, number alpha,
                                        global const number* a, Place a_at, int conjugate_a,
                                        global const number* b, Place b_at, int conjugate_b,
                                        number beta, global number* c, Place c_at) {
  local number a_tile[DEPTH][TILE + 1];
  local number b_tile[DEPTH][TILE + 1];
  const int row = get_local_id(0) % HALF;
  const int column = get_local_id(0) / HALF;
  const long top = get_group_id(0) * (long)TILE;
  const long left = get_group_id(1) * (long)TILE;
  const long batch = get_group_id(2) / slices;
  const int start = get_group_id(2) % slices * share;
  const int end = min(k, start + share);

  number sums[2][2] = {{0, 0}, {0, 0}};
  for (int depth = start; depth < end; depth += DEPTH) {
    stage(a_tile, a + position(a_at, top, depth, batch), a_at, m - top, end - depth, conjugate_a);
    stage(b_tile, b + position(b_at, left, depth, batch), b_at, n - left, end - depth, conjugate_b);
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll 4
    for (int d = 0; d < DEPTH; ++d) {
#pragma unroll
      for (int e = 0; e < 4; ++e) {
        const int i = e % 2, j = e / 2;
        sums[i][j] =
            multiply_add(a_tile[d][row + i * HALF], b_tile[d][column + j * HALF], sums[i][j]);
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }

#pragma unroll
  for (int e = 0; e < 4; ++e) {
    const long i = top + row + e % 2 * HALF;
    const long j = left + column + e / 2 * HALF;
    if (i >= m || j >= n) continue;
    update(c + position(c_at, i, j, get_group_id(2)), alpha, sums[e % 2][e / 2], beta);
  }
}
