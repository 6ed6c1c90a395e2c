// global: 2
// local: 2
// checks: a kernel is also a function; inline, static and noinline functions all have a body
// expect: 7 11
typedef struct { int scale, shift; } Line;
inline int twice(int x) { return 2 * x; }
static int next(int x) { return x + 1; }
__attribute__((noinline)) Line steeper(Line line) { line.scale = twice(line.scale); return line; }

kernel void apply(global int* out, Line line) {
  const int id = get_global_id(0);
  out[id] = line.scale * next(id) + line.shift;
}

kernel void test(global const int* in, global int* out) {
  const Line line = {in[2], in[3]};
  apply(out, steeper(line));
}
