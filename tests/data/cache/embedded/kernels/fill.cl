#include "value.h"

kernel void fill(global T* out) { out[get_global_id(0)] = VALUE; }
