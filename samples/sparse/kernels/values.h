// Arithmetic in the tensor's value type. The host defines REAL, COMPLEX and GROUP.
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#define JOIN_NOW(a, b) a##b
#define JOIN(a, b) JOIN_NOW(a, b)
#define GROUP_KERNEL __attribute__((reqd_work_group_size(GROUP, 1, 1))) kernel

typedef REAL Real;

#if COMPLEX
typedef JOIN(REAL, 2) Value;
Value times(Value a, Value b) { return (Value)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }
#else
typedef Real Value;
Value times(Value a, Value b) { return a * b; }
#endif

// The sum of every work-item's `share`, in a fixed order. `scratch` has GROUP elements, and needs a
// barrier before it is used again.
Value group_sum(local Value* scratch, Value share) {
  const uint item = get_local_id(0);
  scratch[item] = share;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint step = GROUP / 2; step > 0; step /= 2) {
    if (item < step) scratch[item] += scratch[item + step];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  return scratch[0];
}
