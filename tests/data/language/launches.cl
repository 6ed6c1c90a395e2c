// Kernels that report how they were launched.

// For each work-item and each of four axes: its IDs, and the launch's sizes and offset.
kernel void describe(global ulong* out) {
  size_t index = 0;
  for (int axis = 2; axis >= 0; --axis) {
    index = index * get_global_size(axis) + get_global_id(axis) - get_global_offset(axis);
  }
  for (uint axis = 0; axis < 4; ++axis) {
    const ulong8 facts = {get_global_id(axis),   get_local_id(axis),      get_group_id(axis),
                          get_global_size(axis), get_local_size(axis),    get_num_groups(axis),
                          get_global_offset(axis), get_work_dim()};
    vstore8(facts, index * 4 + axis, out);
  }
}

kernel void number_groups(global uint* out, uint axis, uint groups) {
  const size_t index = get_global_id(axis) - get_global_offset(axis);
  const bool consistent = get_num_groups(axis) == groups && get_global_offset(axis) == 5 &&
                          get_global_size(axis) == 2 * groups;
  out[index] = consistent ? get_group_id(axis) * 2 + get_local_id(axis) : ~0u;
}

kernel __attribute__((reqd_work_group_size(4, 2, 1))) void fixed_group(global int* out) {
  out[get_global_id(1) * 8 + get_global_id(0)] =
      get_local_size(0) * 1000 + get_local_size(1) * 100 + get_local_id(1) * 10 + get_local_id(0);
}
