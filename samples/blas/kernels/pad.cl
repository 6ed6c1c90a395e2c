// B = alpha A, where A and B have the same layout. B may be the larger, and is then padded with
// zeros; a plain copy is the case of equal sizes. A group moves a square of SQUARE x SQUARE.
#define SQUARE_LINES (GROUP / SQUARE)
#define SQUARE_STEPS (SQUARE / SQUARE_LINES)

INLINE number padded_element(global const number* a, Place at, long rows, long columns, long row,
                             long column) {
  const bool inside = row < rows && column < columns;
  return inside ? a[position(at, row, column, get_group_id(2))] : (number)0;
}

kernel GROUP_OF(GROUP) void pad(number alpha, int conjugate, long a_rows, long a_columns,
                                global const number* a, Place a_at, long b_rows, long b_columns,
                                global number* b, Place b_at) {
  const long row = get_group_id(0) * (long)SQUARE + get_local_id(0) % SQUARE;
  const long first = get_group_id(1) * (long)SQUARE + get_local_id(0) / SQUARE;

  number values[SQUARE_STEPS];
#pragma unroll
  for (int s = 0; s < SQUARE_STEPS; ++s) {
    values[s] = padded_element(a, a_at, a_rows, a_columns, row, first + s * SQUARE_LINES);
  }
#pragma unroll
  for (int s = 0; s < SQUARE_STEPS; ++s) {
    const long column = first + s * SQUARE_LINES;
    if (row >= b_rows || column >= b_columns) continue;
    b[position(b_at, row, column, get_group_id(2))] =
        scaled(alpha, conjugate_if(conjugate, values[s]));
  }
}
