kernel void tick(global uint* counters, uint add) { counters[get_local_id(0)] += add; }
