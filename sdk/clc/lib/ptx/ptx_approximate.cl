// Used unless -cl-fp32-correctly-rounded-divide-sqrt is given.
#include "common/primitives.h"

BUILTIN float sqrt(float x) { return __nvvm_sqrt_approx_f(x); }
