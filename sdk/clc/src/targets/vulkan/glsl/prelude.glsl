// What every shader starts with. A section begins at a line "//: NAME", is left out unless the
// shader mentions that name, and may use only the sections above it.
//
// From version 450 on, glslang takes twice as long to start. The first sections stand in for the
// 64-bit functions that it adds there.
#version 440
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_samplerless_texture_functions : require
#extension GL_EXT_scalar_block_layout : require
#extension GL_EXT_shader_atomic_float : require
#extension GL_EXT_shader_atomic_int64 : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_image_load_formatted : require
#extension GL_EXT_shader_integer_mix : require
#extension GL_EXT_shared_memory_block : require
#extension GL_EXT_spirv_intrinsics : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_shuffle : require

//: double_from_bits
spirv_instruction(id = 124) double double_from_bits(uint64_t bits);  // OpBitcast

//: bits_of_double
spirv_instruction(id = 124) uint64_t bits_of_double(double x);  // OpBitcast

//: halves_of
spirv_instruction(id = 124) uvec2 halves_of(uint64_t x);  // OpBitcast

//: from_halves
spirv_instruction(id = 124) uint64_t from_halves(uvec2 halves);  // OpBitcast

//: select_long
spirv_instruction(id = 169) uint64_t select_long(bool first, uint64_t a, uint64_t b);  // OpSelect

//: local_fence
// GLSL's fences cover all memory, or the whole device. This one has the work-group's scope, and
// acquires and releases only its own memory.
spirv_instruction(id = 225) void memory_barrier(uint scope, uint semantics);  // OpMemoryBarrier
void local_fence() { memory_barrier(2u, 0x108u); }

//: buffer_barrier
// `barrier()` that orders buffers too. GLSL's fence for those also covers images, which is slow.
spirv_instruction(id = 224) void control_barrier(uint meeting, uint scope, uint semantics);  // OpControlBarrier
void buffer_barrier() { control_barrier(2u, 2u, 0x148u); }

//: local_bytes
layout(constant_id = 3) const uint local_bytes = 16;

//: group_size
layout(constant_id = 0) const uint group_width = 1;
layout(constant_id = 1) const uint group_height = 1;
layout(constant_id = 2) const uint group_depth = 1;
const uvec3 group_size = uvec3(group_width, group_height, group_depth);

//: local_id_in_row
uvec3 local_id_in_row() {
  uint row = gl_LocalInvocationID.x / group_size.x;
  return uvec3(gl_LocalInvocationID.x % group_size.x, row % group_size.y, row / group_size.y);
}

//: report_cut_loops
layout(buffer_reference, buffer_reference_align = 4) buffer Status { uint bits; };
// The driver cannot know that `zero` is zero, so the loop stays a loop.
void report_cut_loops(uint64_t status, uint zero, uint flag) {
  uint sum = 0u;
  for (uint i = zero; i < 3u; ++i) sum += 5u;
  if (sum != 15u) atomicOr(Status(status).bits, flag);
}

//: min_float
spirv_instruction(set = "GLSL.std.450", id = 79) float min_float(float a, float b);  // NMin

//: max_float
spirv_instruction(set = "GLSL.std.450", id = 80) float max_float(float a, float b);  // NMax

//: min_double
spirv_instruction(set = "GLSL.std.450", id = 79) double min_double(double a, double b);  // NMin

//: max_double
spirv_instruction(set = "GLSL.std.450", id = 80) double max_double(double a, double b);  // NMax

//: linear_samplers
layout(set = 0, binding = 0) uniform sampler linear_samplers[4];

//: as_pair
spirv_instruction(id = 124) f16vec2 as_pair(uint bits);       // OpBitcast
spirv_instruction(id = 124) uint bits_of_pair(f16vec2 pair);  // OpBitcast
spirv_instruction(set = "GLSL.std.450", id = 50) f16vec2 fma_pair(f16vec2 a, f16vec2 b, f16vec2 c);
spirv_instruction(set = "GLSL.std.450", id = 79) f16vec2 min_pair(f16vec2 a, f16vec2 b);  // NMin
spirv_instruction(set = "GLSL.std.450", id = 80) f16vec2 max_pair(f16vec2 a, f16vec2 b);  // NMax

//: pair_add
uint pair_add(uint a, uint b) {
  precise f16vec2 result = as_pair(a) + as_pair(b);
  return bits_of_pair(result);
}

//: pair_subtract
uint pair_subtract(uint a, uint b) {
  precise f16vec2 result = as_pair(a) - as_pair(b);
  return bits_of_pair(result);
}

//: pair_multiply
uint pair_multiply(uint a, uint b) {
  precise f16vec2 result = as_pair(a) * as_pair(b);
  return bits_of_pair(result);
}

//: pair_fma
uint pair_fma(uint a, uint b, uint c) {
  precise f16vec2 result = fma_pair(as_pair(a), as_pair(b), as_pair(c));
  return bits_of_pair(result);
}

//: dot_signed
spirv_instruction(extensions = ["SPV_KHR_integer_dot_product"], capabilities = [6018, 6019], id = 4450)
uint dot_signed(uint a, uint b, spirv_literal int packing);  // OpSDot

//: dot_unsigned
spirv_instruction(extensions = ["SPV_KHR_integer_dot_product"], capabilities = [6018, 6019], id = 4451)
uint dot_unsigned(uint a, uint b, spirv_literal int packing);  // OpUDot

//: dot_mixed
spirv_instruction(extensions = ["SPV_KHR_integer_dot_product"], capabilities = [6018, 6019], id = 4452)
uint dot_mixed(uint a, uint b, spirv_literal int packing);  // OpSUDot

//: leading_zeros
uint64_t leading_zeros(uint64_t x) {
  ivec2 top = findMSB(halves_of(x));
  return uint64_t(mix(63 - top.x, 31 - top.y, top.y >= 0));
}

//: trailing_zeros
uint64_t trailing_zeros(uint64_t x) {
  uvec2 zeros = min(uvec2(findLSB(halves_of(x))), 32u);
  return uint64_t(mix(zeros.x, 32u + zeros.y, zeros.x == 32u));
}

//: count_ones
uint64_t count_ones(uint64_t x) {
  ivec2 ones = bitCount(halves_of(x));
  return uint64_t(ones.x + ones.y);
}

//: divide(
float divide(float a, float b) {
  float scale = mix(1.0, 0.25, abs(b) > uintBitsToFloat(0x7e800000u));  // 2^126
  precise float quotient = (a * scale) / (b * scale);
  return quotient;
}

//: divide_in_double
float divide_in_double(float a, float b) {
  precise double quotient = double(a) / double(b);
  return float(quotient);
}

//: with_sign_of
// `magnitude` is not negative.
double with_sign_of(double x, double magnitude) {
  return double_from_bits(bits_of_double(x) & (1ul << 63) | bits_of_double(magnitude));
}

//: plus_half_float
// Moves `x` away from zero by the number just below a half, so that it is never rounded too far.
float plus_half_float(float x) {
  precise float moved = x + uintBitsToFloat(floatBitsToUint(x) & 0x80000000u | 0x3effffffu);
  return moved;
}

//: plus_half_double
double plus_half_double(double x) {
  precise double moved = x + with_sign_of(x, double_from_bits(0x3fdffffffffffffful));
  return moved;
}

//: round_even_double
double round_even_double(double x) {
  const double no_fraction = 4503599627370496.0lf;  // 2^52
  precise double whole = (abs(x) + no_fraction) - no_fraction;
  return mix(x, with_sign_of(x, whole), abs(x) < no_fraction);
}

//: floor_double
double floor_double(double x) {
  precise double nearest = round_even_double(x), below = nearest - 1.0lf;
  return mix(nearest, below, nearest > x);
}

//: trunc_double
double trunc_double(double x) { return with_sign_of(x, floor_double(abs(x))); }

//: exact_sum
// The rounded sum, and what the rounding lost.
dvec2 exact_sum(double a, double b) {
  precise double sum = a + b, part = sum - a, lost = (a - (sum - part)) + (b - part);
  return dvec2(sum, lost);
}

//: exact_product
double top_half(double x) {
  return double_from_bits((bits_of_double(x) + 0x4000000ul) & ~0x7fffffful);
}
// The rounded product, and what the rounding lost, unless that underflows.
dvec2 exact_product(double a, double b) {
  precise double a1 = top_half(a), a0 = a - a1, b1 = top_half(b), b0 = b - b1, product = a * b;
  precise double lost = ((a1 * b1 - product) + a1 * b0 + a0 * b1) + a0 * b0;
  return dvec2(product, lost);
}

//: sum_rounded_to_odd
// An inexact sum keeps its last bit set, so that rounding it again rounds as if only once.
double sum_rounded_to_odd(double a, double b) {
  dvec2 sum = exact_sum(a, b);
  uint64_t bits = bits_of_double(sum.x);
  uint64_t odd = (bits - ((bits ^ bits_of_double(sum.y)) >> 63)) | 1ul;
  return double_from_bits(select_long(abs(sum.y) > 0.0lf, odd, bits));
}

//: fma_in_double
float fma_in_double(float a, float b, float c) {
  precise double product = double(a) * double(b);
  return float(sum_rounded_to_odd(product, double(c)));
}

//: fma_in_integers
// The magnitude is the result, whose top bit is bit 23, times 2^exponent.
uint64_t whole_significand(float x, out int exponent) {
  uint field = floatBitsToUint(x) >> 23 & 0xffu;
  uint whole = floatBitsToUint(x) & 0x7fffffu | min(field, 1u) << 23;
  int shift = 23 - findMSB(whole);
  exponent = mix(max(int(field), 1) - 150 - shift, -1000, whole == 0u);
  return uint64_t(whole << shift);
}
// The last bit is set if any that were dropped was.
uint64_t shifted_to_odd(uint64_t x, int count) {
  uint64_t kept = x >> min(count, 63);
  return kept | uint64_t(uint((kept << min(count, 63)) != x));
}
float fma_in_integers(float a, float b, float c) {
  int a_exponent, b_exponent, c_exponent;
  uint64_t product = whole_significand(a, a_exponent) * whole_significand(b, b_exponent) << 14;
  uint64_t addend = whole_significand(c, c_exponent) << 38;
  int exponent = max(a_exponent + b_exponent - 14, c_exponent - 38);
  product = shifted_to_odd(product, exponent - (a_exponent + b_exponent - 14));
  addend = shifted_to_odd(addend, exponent - (c_exponent - 38));

  uint product_sign = (floatBitsToUint(a) ^ floatBitsToUint(b)) & 0x80000000u;
  uint addend_sign = floatBitsToUint(c) & 0x80000000u;
  uint64_t gap = select_long(product > addend, product - addend, addend - product);
  uint64_t sum = select_long(product_sign == addend_sign, product + addend, gap);
  int zeros = int(uint(leading_zeros(sum))), field = exponent + 63 - zeros + 127;
  uint kept = uint(shifted_to_odd(sum << (zeros - 1), 37 + max(1 - field, 0)));
  uint bits = (uint(clamp(field, 1, 255) - 1) << 23) + ((kept + 1u + (kept >> 2 & 1u)) >> 2);
  bits = min(bits, 0x7f800000u) | mix(addend_sign, product_sign, product > addend);

  precise float plain = a * b + c;
  float result = mix(uintBitsToFloat(mix(bits, 0u, sum == 0ul)), c, isinf(c) || isnan(c));
  return mix(result, plain, a == 0.0 || b == 0.0 || isinf(a) || isinf(b) || isnan(a) || isnan(b));
}

//: compensated_fma
// Enough for libclc, whose operands are well scaled: wrong only next to a tie.
double compensated_fma(double a, double b, double c) {
  dvec2 product = exact_product(a, b), sum = exact_sum(product.x, c);
  precise double lost = product.y + sum.y, result = sum.x + lost;
  return mix(sum.x, result, abs(lost) > 0.0lf && !isinf(lost));
}

//: power_of_two
double power_of_two(int n) { return double_from_bits(uint64_t(n + 1023) << 52); }

//: rescaled
// Rounds once, for `x` within 2^±120.
double times_power_of_two(double x, int n) {
  int last = clamp(n, -1000, 1000);
  precise double result = x * power_of_two(clamp(n - last, -900, 900)) * power_of_two(last);
  return result;
}
// `rounded` times 2^exponent, where `lost` has the sign of what its rounding lost. A subnormal
// result is rounded again, which matters only if the first rounding made a tie.
double rescaled(double rounded, double lost, int exponent) {
  precise double result = times_power_of_two(rounded, exponent);
  precise double dropped = rounded - times_power_of_two(result, -exponent);
  precise double nudged = result + with_sign_of(dropped, double_from_bits(1ul));
  bool tie = abs(dropped) == power_of_two(clamp(-1075 - exponent, -1000, 1000));
  return mix(result, nudged, tie && lost != 0.0lf && (lost < 0.0lf) == (dropped < 0.0lf));
}

//: double_significand
// A magnitude from 1 up to 2, with the sign of `x`.
double double_significand(double x, out int exponent) {
  bool tiny = abs(x) < power_of_two(-1022);
  precise double normal = mix(x, x * power_of_two(54), tiny);
  uint64_t bits = bits_of_double(normal);
  exponent = int(uint(bits >> 52) & 0x7ffu) - mix(1023, 1077, tiny);
  return double_from_bits(bits & 0x800ffffffffffffful | 0x3ff0000000000000ul);
}

//: exact_fma
// Works on significands, where nothing overflows or underflows, and scales back at the end.
double exact_fma(double a, double b, double c) {
  int a_exponent, b_exponent, c_exponent;
  dvec2 product =
      exact_product(double_significand(a, a_exponent), double_significand(b, b_exponent));
  double addend = double_significand(c, c_exponent);
  int exponent = a_exponent + b_exponent, gap = c_exponent - exponent;
  precise double aligned = addend * power_of_two(clamp(gap, -160, 60));
  dvec2 high = exact_sum(product.x, aligned);
  dvec2 sum = exact_sum(high.x, sum_rounded_to_odd(high.y, product.y));
  double result = rescaled(sum.x, sum.y, exponent);

  precise double rough = a * b, plain = rough + c;
  result = mix(mix(result, c, gap > 60 || isinf(c) || isnan(c)), rough, c == 0.0lf);
  return mix(result, plain, a == 0.0lf || b == 0.0lf || isinf(a) || isinf(b) || isnan(rough));
}

//: left_over
// x - a * b, which is exact if the two are within an ULP or so.
double left_over(double x, double a, double b) {
  dvec2 product = exact_product(a, b);
  precise double rest = (x - product.x) - product.y;
  return rest;
}

//: is_ordinary
bool is_ordinary(double x) { return x != 0.0lf && !isinf(x) && !isnan(x); }
// A float that gives the same zeros, infinities and NaNs as `x`.
float stand_in(double x) { return float(mix(x, with_sign_of(x, 1.0lf), is_ordinary(x))); }

//: double_quotient
// Newton's method comes within an ULP, and the remainder then says which neighbour is nearer.
double double_quotient(double a, double b) {
  int a_exponent, b_exponent;
  precise double x = abs(double_significand(a, a_exponent));
  double y = abs(double_significand(b, b_exponent));
  int exponent = a_exponent - b_exponent - int(x < y);
  x = mix(x, x + x, x < y);
  precise double inverse = double(1.0 / float(y));
  inverse += inverse * (1.0lf - y * inverse);
  precise double quotient = x * inverse;
  quotient += left_over(x, quotient, y) * inverse;

  precise double rest = left_over(x, quotient, y);
  double step = mix(0.0lf, with_sign_of(rest, power_of_two(-52)), abs(rest) > y * power_of_two(-53));
  quotient += step;
  rest -= step * y;
  float special = stand_in(a) / stand_in(b);
  return mix(double(special), with_sign_of(double(special), rescaled(quotient, rest, exponent)),
             is_ordinary(a) && is_ordinary(b));
}

//: double_root
double double_root(double a) {
  int exponent;
  precise double x = abs(double_significand(a, exponent));
  x = mix(x, x + x, (exponent & 1) != 0);
  precise double inverse = double(inversesqrt(float(x)));
  inverse *= 1.5lf - 0.5lf * x * inverse * inverse;
  precise double root = x * inverse;
  root += left_over(x, root, root) * 0.5lf * inverse;

  double rest = left_over(x, root, root), ulp = power_of_two(-52);
  root += mix(mix(0.0lf, -ulp, rest <= -root * ulp), ulp, rest > root * ulp);
  root *= power_of_two(exponent >> 1);
  return mix(mix(a, double_from_bits(0x7ff8ul << 48), a < 0.0lf), root, is_ordinary(a) && a > 0.0lf);
}
