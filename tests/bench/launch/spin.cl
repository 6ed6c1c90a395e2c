// Keeps the device busy with no memory traffic.
kernel void spin(global uint* state, uint rounds) {
  uint value = get_global_id(0);
  for (uint step = 0; step < rounds; ++step) value = (value ^ value >> 15) * 1664525u + 1;
  state[get_global_id(0)] = value;
}
