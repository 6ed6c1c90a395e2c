// Adds every value to *total.
kernel void sum(global const float* values, global float* total) {
  const float value = values[get_global_id(0)];
#ifdef cl_khr_subgroups
  const float ours = sub_group_reduce_add(value);
  if (get_sub_group_local_id() == 0) kiln_atomic_add(total, ours);
#else
  kiln_atomic_add(total, value);
#endif
}
