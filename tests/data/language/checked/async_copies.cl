// global: 8
// local: 4
// checks: a group makes one copy, whole or strided, of any length, in both directions
// expect: 6 1 4 2 2 3 0 4 22 17 20 18 18 19 16 20 7 23
kernel void test(global const int* in, global int* out) {
  local int evens[4], reversed[4], odds[5];
  local int3 triples[2];
  const int group = get_group_id(0), id = get_local_id(0);
  global const int* from = in + group * 16;
  prefetch(from, 16);

  event_t events[2];
  events[0] = async_work_group_strided_copy(evens, from, 4, 2, 0);
  events[0] = async_work_group_copy(odds, from + 1, 5, events[0]);
  events[1] = async_work_group_copy(triples, (global const int3*)from, 2, 0);
  wait_group_events(2, events);
  reversed[id] = evens[3 - id];
  barrier(CLK_LOCAL_MEM_FENCE);

  events[0] = async_work_group_strided_copy(out + group * 8, reversed, 4, 2, 0);
  events[1] = async_work_group_strided_copy(out + group * 8 + 1, odds, 4, 2, 0);
  wait_group_events(2, events);
  if (id == 0) out[16 + group] = triples[1].z + odds[4] - odds[3];
}
