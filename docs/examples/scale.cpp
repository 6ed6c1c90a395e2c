KERNEL(scale, float* x, float by) { x[global_id(0)] *= by; }
