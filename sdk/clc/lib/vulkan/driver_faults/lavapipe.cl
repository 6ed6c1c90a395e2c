// lavapipe 22.3's fma rounds twice. libclc's own uses get a cheaper stand-in: emulate_rounding.cpp.
#include "vulkan/glsl.h"

BUILTIN double fma(double a, double b, double c) { return __glsl_exact_fma(a, b, c); }
