// As pad.cl, but from a row-major A to a column-major B; a plain transpose is the case of equal
// sizes. The square turns in local memory, so that both the reads and the writes are contiguous.
kernel GROUP_OF(GROUP) void pad_transpose(number alpha, int conjugate, long a_rows, long a_columns,
                                          global const number* a, Place a_at, long b_rows,
                                          long b_columns, global number* b, Place b_at) {
  local number square[SQUARE][SQUARE + 1];  // The extra column spreads each one over all banks.
  const int along = get_local_id(0) % SQUARE;
  const int first_line = get_local_id(0) / SQUARE;
  const long top = get_group_id(0) * (long)SQUARE;
  const long left = get_group_id(1) * (long)SQUARE;

#pragma unroll
  for (int s = 0; s < SQUARE_STEPS; ++s) {
    const int line = first_line + s * SQUARE_LINES;
    square[line][along] = padded_element(a, a_at, a_rows, a_columns, top + line, left + along);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
  for (int s = 0; s < SQUARE_STEPS; ++s) {
    const int line = first_line + s * SQUARE_LINES;
    if (top + along >= b_rows || left + line >= b_columns) continue;
    b[position(b_at, top + along, left + line, get_group_id(2))] =
        scaled(alpha, conjugate_if(conjugate, square[along][line]));
  }
}
