// Built-ins for every Vulkan device: the native_ functions, and the commonest maths functions.
// GLSL's versions of those are outside OpenCL's error bounds, and libclc's tables, branches and
// divisions halve a GPU's speed. The polynomials are minimax fits of the relative error.
#include "channel.h"
#include "glsl.h"
#include "halves.h"
#include "images.h"
#include "long_products.h"
#include "pool.h"
#include "powers.h"
#include "sigmoids.h"
#include "trigonometry.h"

BUILTIN float native_sin(float x) { return __glsl_sin(x); }
BUILTIN float native_cos(float x) { return __glsl_cos(x); }
BUILTIN float native_tan(float x) { return __glsl_divide(__glsl_sin(x), __glsl_cos(x)); }
BUILTIN float native_exp(float x) { return __glsl_exp2(x * M_LOG2E_F); }
BUILTIN float native_exp2(float x) { return __glsl_exp2(x); }
BUILTIN float native_exp10(float x) { return __glsl_exp2(x * LOG2_10_F); }
BUILTIN float native_log(float x) { return __glsl_log2(x) * M_LN2_F; }
BUILTIN float native_log2(float x) { return __glsl_log2(x); }
BUILTIN float native_log10(float x) { return __glsl_log2(x) * LOG10_2_F; }
BUILTIN float native_powr(float x, float y) { return __glsl_exp2(y * __glsl_log2(x)); }
BUILTIN float native_sqrt(float x) { return __glsl_sqrt(x); }
BUILTIN float native_rsqrt(float x) { return __glsl_inversesqrt(x); }
BUILTIN float native_divide(float a, float b) { return __glsl_divide(a, b); }
BUILTIN float native_recip(float x) { return __glsl_divide(1.0f, x); }

// Vulkan and OpenCL both allow 2 ULP.
BUILTIN float rsqrt(float x) { return __glsl_inversesqrt(x); }

uint __kiln_sub_group_exchange(uint value, uint mask);
uint __kiln_sub_group_shuffle_xor(uint value, uint mask) {
  return __kiln_sub_group_exchange(value, mask);
}
