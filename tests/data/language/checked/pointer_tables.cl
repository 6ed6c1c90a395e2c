// global: 1
// local: 1
// checks: pointers of every address space keep their size and value in arrays, structs and integers
// expect: 20 7 3 1 30 5 8 1
constant int odd[] = {1, 3, 5}, even[] = {2, 4, 6};
constant int* constant tables[] = {odd, even};
typedef struct { char tag; local int* where[2]; global const int* from; } Cursor;

int read_constant(constant int* values, int i) { return values[i]; }

kernel void test(global const int* in, global int* out) {
  local int cells[4];
  for (int i = 0; i < 4; ++i) cells[i] = 10 * in[i];
  Cursor cursors[2] = {{1, {cells, cells + 1}, in}, {2, {cells + 2, cells + 3}, in + 4}};
  const Cursor copy = cursors[in[1]];
  out[0] = *copy.where[in[0]];
  out[1] = copy.from[3];
  out[2] = read_constant(tables[in[0]], in[1]);
  out[3] = copy.where[1] - copy.where[0];
  out[4] = *(local int*)((uintptr_t)cells + in[12]);
  out[5] = *(global const int*)((uintptr_t)in + in[20]);
  out[6] = read_constant(in[1] ? even : odd, 2) + copy.tag;
  out[7] = sizeof(local int*) == sizeof(global int*);
}
