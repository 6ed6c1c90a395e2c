// What each pass on the way to GLSL leaves, where running the kernel would not show it: the forms
// that speed depends on, code for devices that are not here, and errors.
#include "compiler.hpp"
#include "test_support.hpp"

namespace kiln::test::random_kernels {
namespace {

using Texts = std::vector<std::string>;

struct Translation {
  std::string pass;  ///< The one that the case is about.
  Texts features;
  std::string source;
  Texts present;  ///< In the shader.
  Texts absent;
};

std::string kernel(const std::string& parameters, const std::string& body) {
  return "kernel void test(" + parameters + ") {\nconst int i = get_global_id(0);\n" + body +
         "\n}\n";
}

Outcome translate(const std::string& source, const Texts& features) {
  Texts arguments{"--output=glsl", "--name=user.cl"};
  for (const std::string& feature : features) {
    arguments.push_back((feature.starts_with('-') ? "--option=" : "--feature=") + feature);
  }
  return run_compiler(source, arguments);
}

const std::string through_local = kernel("global float4* x, local float4* tile", R"(
    tile[i] = x[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    x[i] = tile[i + 3];)");
const std::string local_bytes = kernel("global char* x, local char* tile", "tile[i] = x[i];");
const std::string global_barrier = kernel("global int* x", R"(
    x[i] = i;
    barrier(CLK_GLOBAL_MEM_FENCE);
    x[i + 64] = x[i ^ 1];)");
const std::string float_sum = kernel("global float* x", "kiln_atomic_add(x, 1.5f);");
const std::string two_roundings = kernel("global float* x", "float p = x[i] * x[1]; x[i] = p + 3;");
const std::string quotient = kernel("global float* x", "x[i] /= x[0];");
const std::string scaled_vector = kernel("global float4* x, float by", "x[i] /= by;");
const std::string big_struct =
    "typedef struct { int v[250]; } Big;" + kernel("global int* x, Big big", "x[i] = big.v[x[i]];");
const std::string counted_loop = kernel("global int* x, int n", R"(
    #pragma unroll 1
    for (int k = 0; k < n; ++k) x[k] += i;)");
const std::string large_array =
    kernel("global int* x", "int page[4096]; page[x[0]] = i; x[i] = page[x[i]];");
const std::string loop_first = kernel("global int* x, int rounds", R"(
    int at = i;
    for (int round = 0; round < rounds; ++round) {
      while (x[at] > round) at = x[at + 1];
      barrier(CLK_LOCAL_MEM_FENCE);
      x[i] = at;
    })");
const std::string exact_fma = kernel("global float* x", "x[i] = fma(x[i], x[0], x[1]);");
const std::string doubles =
    kernel("global double* x", "x[i] = fma(x[i], x[0], x[1]) / sqrt(x[2]);");
const std::string reduction = kernel("global int* x, local int* sums", R"(
    for (int step = get_local_size(0) / 2; step > x[get_group_id(0)]; step /= 2) {
      if (get_local_id(0) < step) sums[i] += sums[i + step];
      barrier(CLK_LOCAL_MEM_FENCE);
    })");
const std::string swap_loop = kernel("volatile global int* x", R"(
    for (int twice = 0; twice < x[1]; ++twice) {
      int old;
      do old = *x; while (atomic_cmpxchg(x, old, old * 3) != old);
      do old = *x; while (atomic_cmpxchg(x, old, old * 5) != old);
    })");
const std::string half_pairs =
    "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n" + kernel("global half4* x, int n", R"(
    half4 sum = x[i];
    for (int k = 0; k < n; ++k) sum = fma(sum, x[k], -x[k + 1]);
    x[i] = sum;)");
const std::string generic_helper = "int first(const int* p) { return *p; }";
const std::string lane_swap = kernel("global int* x", "x[i] = sub_group_shuffle(x[i], 1);");

const std::vector<Translation> translations = {
    {"join-accesses",
     {},
     "typedef struct __attribute__((aligned(16))) { int a, b, c, d; } Cell;" +
         kernel("global Cell* x", "x[i].a = x[i].b = 1; x[i].c = x[i].d = i;"),
     {"Global_uvec4("},
     {"Global_uint("}},
    {"lower-memory",
     {"explicit_layout"},
     through_local,
     {"local_uvec4[", "Global_uvec4("},
     {"local_words"}},
    {"lower-memory", {}, through_local, {"shared uint local_words["}, {"local_uvec4"}},
    {"lower-memory", {"explicit_layout"}, local_bytes, {"local_uint8_t["}, {"atomicOr("}},
    {"lower-memory", {}, local_bytes, {"atomicAnd(", "atomicOr("}, {"for (;;)"}},
    {"lower-memory",
     {},
     kernel("global float* x", "vstore4(vload4(i, x + 1), i, x + 999);"),
     {"buffer_reference_align = 4)"},
     {"buffer_reference_align = 16)"}},
    {"lower-memory", {}, kernel("volatile global int* x", "x[i] = x[i];"), {"volatile buffer"}, {}},
    {"classify-accesses",
     {},
     kernel("global int* x, global const int* restrict y", "x[i] = y[i];"),
     {"restrict readonly"},
     {"coherent"}},
    {"classify-accesses",
     {},
     kernel("global int* x, global const int* y", "x[i] = y[i];"),
     {},
     {"readonly"}},
    {"classify-accesses", {}, global_barrier, {"coherent buffer", "buffer_barrier();"}, {}},
    {"lower-memory",
     {"fp64"},
     kernel("global double2* x", "x[i] += x[i + 9];"),
     {"Global_uvec4("},
     {"u64vec2", "Global_uint"}},
    {"lower-memory",
     {},
     kernel("volatile global long* x", "x[i] = x[0];"),
     {"Volatile_uint64_t("},
     {"uvec2"}},
    {"lower-arguments",
     {},
     kernel("global long* x, long a, long b, long c, long d, long e, long f, int g, int h",
            "x[i] = a * b + c * d + e * f + g * h;"),
     {"launch.arguments", "Constant_uvec4("},
     {"Constant_uint", "Constant_uvec2"}},
    {"share-divisors", {"driver=nvidia"}, scaled_vector, {"(1.0 / "}, {"divide("}},
    {"divide-by-constants",
     {},
     kernel("global long* x", "x[i] = x[i] / 7 + get_global_id(0) % 1000;"),
     {" * "},
     {" / ", " % "}},
    {"shorten-divisions",
     {},
     kernel("global ulong* x", "x[i] /= x[0];"),
     {"if (", "0xffffffff00000000ul"},
     {}},
    {"share-divisors", {}, scaled_vector, {"divide("}, {"(1.0 / "}},
    {"link-builtins",
     {"fp64", "driver=nvidia"},
     kernel("global double* x", "x[i] = exp(x[0]) + log(x[1]) + pow(x[2], x[3]) + exp10(x[4]);"),
     {"fma("},
     {"launch.constants"}},
    {"lower-arguments", {}, big_struct, {"launch.arguments"}, {"private0["}},
    {"lower-arguments", {"push_constants=4096"}, big_struct, {"private0["}, {"launch.arguments"}},
    {"place-variables",
     {},
     kernel("global float* x", R"(
        float sums[8] = {0};
        for (int k = 0; k < i; ++k) {
          for (int j = 0; j < 8; ++j) sums[j] += x[j] * k;
        }
        x[i] = sums[0] + sums[7];)"),
     {"fma("},
     {"private0["}},
    {"expand-atomics", {"float_atomics"}, float_sum, {"atomicAdd("}, {"atomicCompSwap("}},
    {"expand-atomics", {}, float_sum, {"atomicCompSwap("}, {"atomicAdd("}},
    {"expand-atomics",
     {"fp64", "int64_atomics", "shared_int64_atomics", "double_atomics"},
     kernel("global double* x", "kiln_atomic_add(x, 1.5);"),
     {"atomicAdd("},
     {"atomicCompSwap("}},
    {"write-shaders",
     {},
     kernel("volatile global int* x", "(void)x[i];"),
     {" = Volatile_uint("},
     {}},
    {"expand-operations", {}, kernel("global int* x", "x[i] %= x[0];"), {" / "}, {" % "}},
    {"fuse-multiply-add", {}, two_roundings, {"precise float"}, {"fma("}},
    {"fuse-multiply-add", {"-cl-fast-relaxed-math"}, two_roundings, {"fma("}, {}},
    {"round-correctly", {}, exact_fma, {"fma_in_integers("}, {" fma("}},
    {"round-correctly", {"fp64"}, exact_fma, {"fma_in_double("}, {" fma("}},
    {"round-correctly", {"fused_fma32"}, exact_fma, {"fma("}, {"fma_in"}},
    {"round-correctly", {"fp64"}, doubles, {"exact_fma(", "double_quotient(", "double_root("}, {}},
    {"round-correctly", {"fp64", "driver=nvidia"}, doubles, {"fma(", " / "}, {"exact_"}},
    {"count-at-barriers", {"driver=lavapipe"}, reduction, {"barrier()"}, {"local_words[4u]"}},
    {"keep-locks-in-loops", {}, swap_loop, {"atomicCompSwap("}, {"launch.dimensions"}},
    {"fence-atomics",
     {},
     kernel("global int* x", "x[i] = __atomic_fetch_add(x, 1, __ATOMIC_SEQ_CST);"),
     {"memoryBarrier()", "coherent buffer"},
     {}},
    {"lower-builtins", {}, quotient, {"divide("}, {}},
    {"lower-builtins", {"-cl-fast-relaxed-math"}, quotient, {" / "}, {"divide("}},
    {"lower-builtins",
     {"fp64", "-cl-fp32-correctly-rounded-divide-sqrt"},
     quotient,
     {"divide_in_double("},
     {}},
    {"lower-builtins", {"subgroup_size=8"}, lane_swap, {"local_size_x_id = 4"}, {}},
    {"lower-builtins",
     {"subgroup_size=32", "driver=nvidia"},
     lane_swap,
     {"local_size_x_id = 0"},
     {}},
    {"lower-builtins",
     {"driver=nvidia"},
     kernel("global half* x", "vstore_half(exp(vload_half(i, x)), i, x);"),
     {"unpackHalf2x16(", "packHalf2x16(vec2", "exp2("},
     {"if ("}},
    {"expand-halves",
     {"fp16", "fused_fma32"},
     half_pairs,
     {"pair_fma("},
     {">> 16u", "precise float"}},
    {"expand-halves", {}, half_pairs, {"precise float"}, {"f16vec2"}},
    {"resolve-generic-pointers",
     {"-cl-std=CL3.0"},
     generic_helper + kernel("global int* x, local int* y", "x[i] = first(x + 1) + first(y);"),
     {"local_words["},
     {"if (", "private_words"}},
    {"expand-copies",
     {},
     kernel("global int* x", "int page[4096] = {0}; page[i] = 1; x[i] = page[x[i]];"),
     {"[[dont_unroll]]"},
     {}},
    {"link-builtins",
     {"integer_dot", "-cl-std=CL3.0"},
     kernel("global int* x", "x[i] = dot(as_uchar4(x[i]), as_char4(x[0]));"),
     {"dot_mixed("},
     {}},
    {"distribute-products",
     {},
     kernel("global int* x", "x[i] = x[0] * x[i] + x[i];"),
     {" * "},
     {" + 1u"}},
    {"rotate-in-words",
     {},
     kernel("global ulong* x", "x[i] = rotate(x[i], 45ul);"),
     {" >> 19)"},
     {" << 45", "mix("}},
    {"restore-offsets",
     {},
     R"(kernel __attribute__((reqd_work_group_size(64, 1, 1))) void test(global int* x, local int* tile) {
          const uint lane = (uint)get_local_id(0) % 16;
          x[get_local_id(0)] = tile[lane + 48] * tile[lane + 112];
        })",
     {"local_words["},
     {" | 48u", " | 112u"}},
    {"move-large-arrays",
     {"driver=nvidia", "channel"},
     large_array,
     {"launch.constants", "atomicCompSwap("},
     {"private0["}},
    {"move-large-arrays", {"channel"}, large_array, {"private0["}, {"launch.constants"}},
    {"keep-nested-loops-apart", {"driver=nvidia"}, loop_first, {"subgroupBarrier()"}, {}},
    {"keep-nested-loops-apart", {}, loop_first, {}, {"subgroupBarrier()"}},
    {"expand-halves",
     {"fp16", "driver=nvidia"},
     "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n" +
         kernel("global half2* x", "x[i] = fma(-x[i], x[0], x[1]);"),
     {"-as_pair("},
     {"0x80008000"}},
    {"lower-builtins",
     {"images"},
     kernel("write_only image2d_t to", R"(
        write_imagef(to, (int2)(i, 0), 0);
        barrier(CLK_GLOBAL_MEM_FENCE);
        write_imagef(to, (int2)(i ^ 1, 0), 1);)"),
     {"groupMemoryBarrier()"},
     {}},
    {"detect-cut-loops", {"driver=lavapipe"}, counted_loop, {"report_cut_loops("}, {}},
    {"detect-cut-loops", {"driver=lavapipe"}, quotient, {}, {"report_cut_loops("}},
    {"write-shaders",
     {},
     counted_loop,
     {"[[dont_unroll]] for (;;)"},
     {"bool to0", "report_cut_loops("}},
};

}  // namespace

TEST_CASE("each pass leaves the form that the device needs") {
  for (const Translation& translation : translations) {
    CAPTURE(translation.pass);
    CAPTURE(translation.source);
    const Outcome shader = translate(translation.source, translation.features);
    REQUIRE_MESSAGE(shader.status == 0, shader.err);
    for (const std::string& text : translation.present) CHECK_CONTAINS(shader.out, text);
    for (const std::string& text : translation.absent) {
      CHECK_MESSAGE(shader.out.find(text) == std::string::npos, "'", text, "' is in: ", shader.out);
    }
  }
}

TEST_CASE("loops nest less deeply on NVIDIA, where work-items wait for each other") {
  const auto deepest_loop = [](const std::string& end) {
    std::string nest;
    for (int level = 0; level < 10; ++level) nest += "while (atomic_dec(x + i) > 0) {";
    for (int level = 0; level < 10; ++level) nest += "x[i + 1] *= 3; }";
    const Outcome shader = translate(kernel("global int* x", nest + end), {"driver=nvidia"});
    REQUIRE_MESSAGE(shader.status == 0, shader.err);
    return shader.out.find(std::string(20, ' ') + "for (;;)") != std::string::npos;
  };
  CHECK(deepest_loop(""));
  CHECK(!deepest_loop("barrier(CLK_GLOBAL_MEM_FENCE); x[i] = x[i ^ 1];"));
}

TEST_CASE("a short loop of arithmetic is unrolled further, unless its source says not to") {
  const auto products = [](const std::string& pragma) {
    const Outcome shader = translate(
        kernel("global float* x, int n",
               "float p = x[i];\n" + pragma + "\nfor (int k = 0; k < n; ++k) p *= 3; x[i] = p;"),
        {});
    REQUIRE_MESSAGE(shader.status == 0, shader.err);
    return occurrences(shader.out, " * 3.0");
  };
  CHECK(products("") > 16);
  CHECK(products("#pragma unroll 1") == 1);
}

TEST_CASE("a fence stays only where it orders something") {
  const auto count = [](const std::string& fence, const std::string& body) {
    const Outcome shader = translate(kernel("global int* x, volatile local int* s", body), {});
    REQUIRE_MESSAGE(shader.status == 0, shader.err);
    int found = 0;
    for (std::size_t at = 0; (at = shader.out.find(fence, at + 1)) != std::string::npos;) ++found;
    return found;
  };
  const std::string wait = "barrier(CLK_LOCAL_MEM_FENCE);";
  const std::string fence = "local_fence();";
  CHECK(count(fence, "s[i] = x[i];" + wait + "s[i] += s[i + 9];" + wait + "x[i] = s[0];") == 0);
  CHECK(count(fence, "s[i] += s[i + 4]; s[i] += s[i + 2]; s[i] += s[i + 1];") == 2);
  CHECK(count(fence, "int before = s[i + 1]; s[i] = 0; x[i] = before;") == 1);
  CHECK(count(fence, "x[i] = s[0] - s[0];") == 1);
  CHECK(count(fence, "while (s[0] == 0) {}") == 1);

  const std::string wait_for_all = "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);";
  const std::string global_fence = "buffer_barrier();";
  CHECK(count(global_fence, "x[i] = i;" + wait_for_all + "s[i] = i;" + wait_for_all) == 1);
  CHECK(count(global_fence, "s[i] = x[i + 1];" + wait + wait_for_all + "x[i] = 0;") == 1);
  CHECK(count(global_fence, "while (s[0] != 0) {" + wait_for_all + "x[i] += x[i ^ 1]; }") == 1);
}

TEST_CASE("the writer is given operations, and no GLSL") {
  const std::string source = kernel("global float* x, local float* tile", R"(
      for (int k = 0; k < i; ++k) tile[k] = fma(x[k], x[1], 0.0f);
      barrier(CLK_LOCAL_MEM_FENCE);
      atomic_inc((global int*)x);)");
  const Outcome ir = run_compiler(
      source, {"--output=glsl", "--feature=driver=lavapipe", "--stop-after=detect-cut-loops"});
  REQUIRE_MESSAGE(ir.status == 0, ir.err);
  for (const std::string name : {"load", "store", "atomic_add", "barrier", "fma_in_integers",
                                 "local_id", "pushed_argument"}) {
    CHECK_CONTAINS(ir.out, "vulkan." + name + " as ");
  }
  for (const std::string glsl : {"$0", "gl_", "layout(", "launch.", "uint"}) {
    CHECK_MESSAGE(ir.out.find(glsl) == std::string::npos, glsl);
  }
}

TEST_CASE("what Vulkan cannot do is an error at the user's line") {
  const std::map<std::string, std::string> causes = {
      {"printf(\"%d\", i);", "printf on Vulkan"},
      {"__asm__ volatile(\"trap;\");", "assembly"},
      {"double d = x[i]; x[i] = d * d;", "cl_khr_fp64"},
      {"__sync_fetch_and_add((global long*)x, 1);", "no 64-bit atomics"},
      {"atom_add((global ulong*)x, 3000000000u);", "cl_khr_int64_base_atomics"},
      {"x[i] = __builtin_readcyclecounter();", "not supported on Vulkan"},
      {"x[i] = ((unsigned __int128)x[0] << 70) / x[1];", "over 64 bits"},
  };
  for (const auto& [statement, cause] : causes) {
    const Outcome outcome = translate(kernel("global int* x", statement), {});
    CHECK(outcome.status == 1);
    CHECK_CONTAINS(outcome.err, "user.cl:3");
    CHECK_CONTAINS(outcome.err, cause);
  }
}

TEST_CASE("too much local memory is an error that gives both sizes") {
  const Outcome outcome =
      translate(kernel("global int* x", "local int a[9000]; a[x[i]] = i; x[i] = a[i];"),
                {"local_memory=32768"});
  CHECK(outcome.status == 1);
  CHECK_CONTAINS(outcome.err, "user.cl:1");
  CHECK_CONTAINS(outcome.err, "36000 bytes of local memory, and this device has 32768");
}

}  // namespace kiln::test::random_kernels
