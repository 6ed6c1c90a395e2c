// Each work-item doubles STEP numbers. STEP=3 does not compile, and STEP=4 is wrong.
#if STEP == 3
#error three is refused
#endif

kernel void twice(global float* x) {
  for (int i = 0; i < STEP; ++i) x[get_global_id(0) * STEP + i] *= STEP == 4 ? 3 : 2;
}
