// global: 9600
// local: 96
// checks: large private arrays stay apart, in more groups than one pool holds, across a barrier and an early return
// expect: 9600 4800
kernel void test(global const int* in, global int* out) {
  const int id = get_global_id(0);
  int page[8192];
  for (int i = 0; i < in[8]; ++i) page[in[i] * 1000 + id % 7] = id + i;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (page[in[7] * 1000 + id % 7] == id + 7) atomic_inc(out);
  if (id % 2 == 0) return;
  if (page[in[0] + id % 7] == id) atomic_inc(out + 1);
}
