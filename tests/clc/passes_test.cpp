#include "compiler.hpp"

// Each case compares the IR before a pass with the IR after it.
namespace kiln::test {

TEST_CASE("internalise drops what no kernel reaches") {
  const std::string ir = ir_after("internalise", R"(
    int missing(void);
    int unused(void) { return missing(); }
    int used(void) { return 1; }
    kernel void k(global int* x) { *x = used(); })");
  CHECK_CONTAINS(ir, "define internal i32 @user.used");
  CHECK(occurrences(ir, "unused") == 0);
}

TEST_CASE("link-builtins gives a vector built-in the target's scalar one") {
  const std::string source = "kernel void k(global float3* x) { *x = rsqrt(*x); }";
  CHECK_CONTAINS(ir_after("reject-unsupported", source), "declare <3 x float> @_Z5rsqrtDv3_f");
  CHECK(occurrences(ir_after("inline", source), "call float @llvm.nvvm.rsqrt.approx.f(") == 3);
}

TEST_CASE("link-builtins resolves calls between built-ins by the target's order") {
  const std::string source = "kernel void k(global float* x) { *x = half_exp(*x); }";
  CHECK(occurrences(ir_after("link-builtins", source), "ex2.approx.ftz") == 0);
  CHECK_CONTAINS(ir_after("link-builtins", source, {"--option=-cl-fast-relaxed-math"}),
                 "ex2.approx.ftz");
}

TEST_CASE("weaken-restrict keeps restrict only where no barrier orders the memory") {
  const auto kept_with = [](const std::string& statement) {
    const std::string source =
        "kernel void k(global int* restrict a, local int* restrict b) { " + statement + " }";
    return occurrences(ir_after("weaken-restrict", source), " noalias ");
  };
  CHECK(kept_with("") == 2);
  CHECK(kept_with("barrier(CLK_LOCAL_MEM_FENCE);") == 1);
  CHECK(kept_with("barrier(CLK_GLOBAL_MEM_FENCE);") == 0);
  CHECK(kept_with("mem_fence(*a);") == 0);
}

TEST_CASE("inline leaves only the kernels") {
  const std::string source = R"(
    int f(int x) { return abs(x); }
    kernel void k(global int* x) { *x = f(*x); })";
  CHECK(occurrences(ir_after("weaken-restrict", source), "define ") > 2);
  CHECK(occurrences(ir_after("inline", source), "define ") == 1);
}

TEST_CASE("launch-facts turns a required group size into constants") {
  const std::string source = R"(kernel __attribute__((reqd_work_group_size(96, 1, 1)))
    void k(global size_t* x) { x[get_local_id(1)] = get_local_size(0); })";
  CHECK_CONTAINS(ir_after("inline", source), "call i32 @__kiln_local_size");
  CHECK(occurrences(ir_after("launch-facts", source), "@__kiln_local_size(i32 noundef 0") == 0);
  CHECK_CONTAINS(ptx_of(source), ".reqntid 96, 1, 1");
}

TEST_CASE("lower-printf spells out each lane") {
  const std::string source = R"(kernel void k() { printf("%3v2hd|%ld", (short2)(1), 2L); })";
  CHECK_CONTAINS(ir_after("launch-facts", source), "@printf(");
  CHECK_CONTAINS(ir_after("lower-printf", source), R"(c"%3d,%3d|%lld\00")");
}

TEST_CASE("shorten-pointers leaves them wide in a program that stores one") {
  const auto is_short = [](const std::string& index) {
    return occurrences(ir_after("shorten-pointers",
                                "kernel void k(local int* a, local int* b, int i) {"
                                "  local int* both[] = {a, b}; *both[" +
                                    index + "] = 0; }"),
                       "p3:32:32") == 1;
  };
  CHECK(is_short("1"));
  CHECK(!is_short("i"));
}

TEST_CASE("batch-loops issues several loads at once, unless it cannot or may not look ahead") {
  const auto loads_after = [](const std::string& pass, const std::string& loop) {
    return occurrences(
        ir_after(pass, "kernel void k(global int* x, int n, int step) { int sum = 0;\n" + loop +
                           " sum += x[i]; *x = sum; }"),
        " = load ");
  };
  const std::string strided = "for (int i = get_global_id(0); i < n; i += get_global_size(0))";
  CHECK(loads_after("optimise", strided) == 1);
  CHECK(loads_after("batch-loops", strided) == 8 + 4 + 1);
  CHECK(loads_after("batch-loops", strided + " x[i + n] =") == 4 + 1);
  CHECK(loads_after("batch-loops", "#pragma unroll 1\n" + strided) == 1);
  CHECK(loads_after("batch-loops", "for (int i = 0; sum < n; i += step)") == 1);
}

TEST_CASE("a loop over wide vectors reads 256 bytes a round, unless it must be unrolled") {
  const auto loads_in = [](const std::string& pragma, const std::string& body) {
    return occurrences(ir_after("optimise",
                                "kernel void k(global float16* x, int n) {\n"
                                "float16 sum = 0, kept[8] = {0};\n" +
                                    pragma + "\nfor (int i = 0; i < 8; ++i) { " + body +
                                    " } *x = sum + kept[3] * kept[7]; }"),
                       " = load float") /
           16;
  };
  CHECK(loads_in("", "sum += x[i * n];") == 4);
  CHECK(loads_in("", "sum += x[i * n] + x[i * n + 1] + x[i * n + 2];") == 3);
  CHECK(loads_in("#pragma unroll", "sum += x[i * n];") == 8);
  CHECK(loads_in("", "sum += kept[i] = x[i * n];") == 8);
}

TEST_CASE("start-loads-early brings a loop's loads together, but not across a store") {
  const auto comes_before_product = [](const std::string& between) {
    const std::string ir = ir_after("start-loads-early", R"(
      kernel void k(global float* x, global float* y, int n) {
        #pragma unroll 1
        for (int i = 0; i < n; ++i) { const float p = x[i] * 3;)" +
                                                             between + "y[i] -= p; } }");
    return ir.rfind(" = load float") < ir.find(" = fmul");
  };
  CHECK(comes_before_product(""));
  CHECK(!comes_before_product("x[i] = p;"));
}

TEST_CASE("batch-loops takes a large loop too, if its count is a multiple of four") {
  const auto products_in = [](const std::string& count) {
    return occurrences(ir_after("batch-loops", R"(
      kernel void k(global const float4* restrict a, global float16* out, float16 b) {
        float16 p = 0, q = 0, r = 0, s = 0;
        for (int i = 0; i < )" + count + R"(; ++i) {
          const float4 x = a[i];
          const float16 y = (float16)(x, x.yzwx, x.zwxy, x.wxyz);
          p += y * b.s0, q += y * b.s1, r += y * b.s2, s += y * b.s3;
        }
        *out = p * q * r * s;
      })"),
                       "call float @llvm.fmuladd");
  };
  CHECK(products_in("64") == 4 * 64);
  CHECK(products_in("61") == 64);
}

TEST_CASE("a private array leaves memory, however large the loops that index it") {
  const auto is_in_memory = [](const std::string& loop, const std::string& index) {
    const std::string ir = ir_after("optimise", R"(
      kernel void k(global float* x, int n) {
        const int order[8] = {0, 4, 2, 6, 1, 5, 3, 7};
        float v[8];
        for (int j = 0; j < 8; ++j) v[j] = x[j];
      )" + loop + " v[" + index + R"(] *= sin(x[j]) + cos(x[j + 8]) + tan(x[j + 16]);
        for (int j = 0; j < 8; ++j) x[j] = v[j];
      })");
    return occurrences(ir, "alloca [8 x float]") != 0;
  };
  const std::string each = "for (int j = 0; j < 8; ++j)";
  CHECK(!is_in_memory(each, "j"));
  CHECK(!is_in_memory(each, "order[j]"));
  CHECK(!is_in_memory("for (int i = 0; i < 4; ++i) for (int j = i; j < 4; ++j)", "i + j"));
  CHECK(is_in_memory("#pragma unroll 1\n" + each, "j"));
  CHECK(is_in_memory(each, "j ^ n"));
}

TEST_CASE("limit-sinking leaves arithmetic beside the built-in that it follows") {
  const std::string ir = ir_after("optimise", R"(kernel void k(global float* x) {
    const float first = sin(x[0]) * 0.5f;
    if (x[1] > 0) x[2] = first;
  })");
  const std::size_t store = ir.find("store float");
  REQUIRE(store != std::string::npos);
  const std::size_t block = ir.rfind("\n\n", store);
  CHECK(occurrences(ir.substr(block, store - block), "fmul") == 0);
}

TEST_CASE("a volatile private integer stays in a register, and a real does not") {
  const auto variables = [](const std::string& type) {
    return occurrences(ir_after("optimise", "kernel void k(global int* x) { volatile " + type +
                                                " v = *x; *x = v; }"),
                       "alloca");
  };
  CHECK(variables("int") == 0);
  CHECK(variables("float") == 1);
}

TEST_CASE("a loop that sums into memory gets a copy that stores once") {
  // The loop as written has one store. Its copy has four rounds' loads, and a store after it.
  const auto stores_and_loads = [](const std::string& type) {
    const std::string ir = ir_after("optimise", "kernel void k(" + type + R"(* sum,
        global const float* a, int n) {
        const int i = get_global_id(0);
        for (int j = 0; j < n; ++j) sum[i] += a[j * n + i];
      })");
    return std::pair(occurrences(ir, "store "), occurrences(ir, "load "));
  };
  const auto [stores, loads] = stores_and_loads("global float");
  CHECK(stores == 2);
  CHECK(loads >= 6);
  CHECK(stores_and_loads("volatile global float").first >= 4);
}

TEST_CASE("share-divisors takes one reciprocal for a vector, and none that must be exact") {
  const std::string source = "kernel void k(global float4* x, float by) { *x /= by; }";
  CHECK(occurrences(ptx_of(source), "rcp.approx") == 1);
  CHECK(occurrences(ptx_of(source), "div.") == 0);
  CHECK(occurrences(ptx_of(source, {"--option=-cl-fp32-correctly-rounded-divide-sqrt"}),
                    "div.rn.f32") == 4);
}

TEST_CASE("hoist-shared-reads makes once a read of an image that every way makes") {
  const auto reads_with = [](const std::string& before_third) {
    const std::string source = R"(
      #define READ(n) read_imagef(image, CLK_ADDRESS_CLAMP_TO_EDGE, (int2)(at[n], 0)).x
      kernel void k(image2d_t image, global int* at, global float* out) {
        const int i = get_global_id(0);
        float x;
        if (i % 2) x = READ(i + 1) * READ(i) + 1;
        else { x = READ(i + 2) + READ(i + 3); )" +
                               before_third + R"( x /= READ(i); }
        out[i] = x;
      })";
    const auto count = [&](const char* output, const char* read) {
      const Outcome outcome =
          run_clc(source, {output, "--feature=images", "--stop-after=hoist-shared-reads"});
      return occurrences(outcome.out, read);
    };
    return std::pair(count("--output=ptx", "tex."),
                     count("--output=glsl", "call <4 x i32> @__kiln_image_fetch"));
  };
  CHECK(reads_with("") == std::pair<std::size_t, std::size_t>(4, 4));
  CHECK(reads_with("at[at[0]] = 0;") == std::pair<std::size_t, std::size_t>(5, 5));
}

TEST_CASE("a loop that fills local memory from an image stays rolled, unless asked otherwise") {
  const auto reads_in = [](const std::string& space, const std::string& pragma) {
    const std::string source =
        "kernel void k(image2d_t image, " + space + " float* x, int n) {\n" + pragma +
        "\nfor (int i = 0; i < n; ++i) x[i] = read_imagef(image, (int2)i).x; }";
    return occurrences(ir_after("optimise", source, {"--feature=images"}), "tex.");
  };
  CHECK(reads_in("local", "") == 1);
  CHECK(reads_in("local", "#pragma unroll 2") == 3);
  CHECK(reads_in("global", "") == 5);
}

TEST_CASE("a sampled read leaves the edges to CUDA's texture") {
  const std::string ptx = ptx_of(R"(kernel void k(image2d_t image, int2 at, global float* x) {
    *x = read_imagef(image, CLK_ADDRESS_CLAMP_TO_EDGE, at).x; })",
                                 {"--feature=images"});
  CHECK(occurrences(ptx, "tex.level.2d.v4.f32.f32") == 1);
  CHECK(occurrences(ptx, "min.") + occurrences(ptx, "max.") == 0);
}

TEST_CASE("choose-shuffle-masks names the whole warp unless absent lanes wait elsewhere") {
  const auto active_masks = [](const std::string& condition, const std::string& after) {
    return occurrences(
        ptx_of("kernel void k(global int* x, int n) { int i = get_global_id(0); if (" + condition +
               ") x[i] = sub_group_shuffle_xor(x[i], 1); " + after + " }"),
        "activemask");
  };
  CHECK(active_masks("i < n", "") == 0);
  CHECK(active_masks("n > 0", "barrier(0);") == 0);
  CHECK(active_masks("i < n", "barrier(0);") == 1);
}

TEST_CASE("place-local-arrays counts each kernel's own, and makes large ones dynamic") {
  const backend::Binary binary = build_with_clc(R"(
    #define KERNEL(name, words) kernel void name(global int* x) { \
      local int a[words]; a[x[0]] = x[1]; barrier(CLK_LOCAL_MEM_FENCE); x[2] = a[3]; }
    KERNEL(small, 100)
    KERNEL(large, 20000))",
                                                {"--output=ptx", "--verify"});
  CHECK(binary.kernels.at(0).local_memory == 400);
  CHECK(binary.kernels.at(1).local_memory == 80000);
  CHECK_CONTAINS(binary.image, "[400]");
  CHECK_CONTAINS(binary.image, ".extern .shared");
  CHECK(occurrences(binary.image, "[80000]") == 0);
}

TEST_CASE("a byte swap and a rotation by any count are one instruction each") {
  const std::string ptx = ptx_of(
      "kernel void k(global uint* x) { *x = rotate(as_uint(as_uchar4(*x + 1).wzyx), x[1]); }");
  CHECK(occurrences(ptx, "prmt.b32") == 1);
  CHECK(occurrences(ptx, "shf.l.wrap.b32") == 1);
  CHECK(occurrences(ptx, "bfi.") == 0);
}

TEST_CASE("relax-divisions follows the options") {
  const std::string source = "kernel void k(global float* x) { x[0] = sqrt(x[1]) / x[2]; }";
  CHECK_CONTAINS(ptx_of(source), "div.full.f32");
  CHECK_CONTAINS(ptx_of(source, {"--option=-cl-fast-relaxed-math"}), "div.approx");
  const std::string exact = ptx_of(source, {"--option=-cl-fp32-correctly-rounded-divide-sqrt"});
  CHECK_CONTAINS(exact, "div.rn.f32");
  CHECK_CONTAINS(exact, "sqrt.rn.f32");
}

}  // namespace kiln::test
