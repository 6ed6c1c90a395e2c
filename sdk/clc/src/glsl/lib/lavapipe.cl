// lavapipe's fma rounds twice. libclc's own uses get a cheaper stand-in than this.
#include "glsl.h"

BUILTIN double fma(double a, double b, double c) { return __glsl_exact_fma(a, b, c); }
