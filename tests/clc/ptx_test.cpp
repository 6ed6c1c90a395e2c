#include <kiln/backend/ptx.hpp>

#include "compiler.hpp"

namespace kiln::test {
namespace {

#ifdef KILN_CUDA_BIN
const char* const cuda_programs = KILN_CUDA_BIN;
#else
const char* const cuda_programs = "";
#endif

std::filesystem::path toolkit_file(const char* relative) {
  return std::filesystem::path(cuda_programs) / relative;
}

bool has_toolkit() {
  if (std::filesystem::exists(toolkit_file("ptxas"))) return true;
  skip("there is no CUDA toolkit");
  return false;
}

/// Returns the report of `ptxas`.
std::string check_assembles(const std::string& ptx, const std::string& level = "-O1") {
  const TempFolder folder;
  write_file(folder / "k.ptx", ptx);
  const Outcome outcome =
      run({toolkit_file("ptxas"), "-arch=sm_90", level, "-v", "k.ptx"}, {}, folder.path());
  CHECK_MESSAGE(outcome.status == 0, outcome.err);
  return outcome.err;
}

}  // namespace

TEST_CASE("ptxas assembles every test kernel, with NVIDIA's maths library and without") {
  if (!has_toolkit()) return;
  const std::string libdevice =
      "--feature=libdevice=" + toolkit_file("../nvvm/libdevice/libdevice.10.bc").string();
  std::size_t files = 0;
  for (const char* folder : {"kernels", "language"}) {
    for (const auto& file : std::filesystem::recursive_directory_iterator(data_path(folder))) {
      if (file.path().extension() != ".cl") continue;
      CAPTURE(file.path().string());
      const std::string source = read_file(file);
      const bool is_later = occurrences(source, "-cl-std=") + occurrences(source, "_linear_id") > 0;
      const std::string version = is_later ? "--option=-cl-std=CL3.0" : "--option=-cl-std=CL1.2";
      check_assembles(ptx_of(source, {version, libdevice, "--feature=buffer_alignment=16"}));
      check_assembles(ptx_of(source, {version, "--feature=sm=60", "--debug"}));
      ++files;
    }
  }
  CHECK(files > 40);
}

TEST_CASE("ptxas assembles checked kernels") {
  if (!has_toolkit()) return;
  const std::string cases = read_file(data_path("checks/bounds.cl"));
  check_assembles(ptx_of(cases, {"--check=bounds", "--option=-cl-std=CL2.0", "--debug"}));
  check_assembles(ptx_of(
      "kernel void k(write_only image2d_t to, int x) { write_imagef(to, (int2)(x), (float4)(1)); }",
      {"--check=bounds", "--feature=images"}));
}

TEST_CASE("a checked group meets before a collective waits for a whole warp") {
  for (const std::string call : {"reduce_add(i)", "reduce_max((float)i)", "scan_inclusive_add(i)",
                                 "scan_exclusive_min(i)", "all(i > 3)", "any(i > 3)"}) {
    CAPTURE(call);
    const std::string ir = ir_after(
        "inline",
        "kernel void k(global int* x) { int i = get_local_id(0); if (i != 0) *x = work_group_" +
            call + "; }",
        {"--check=bounds", "--option=-cl-std=CL2.0"});
    const std::size_t first_wait =
        std::min(ir.find("@llvm.nvvm.redux"), ir.find("@llvm.nvvm.shfl"));
    REQUIRE(first_wait != std::string::npos);
    CHECK(ir.find("@__kiln_barrier") < first_wait);
  }
}

TEST_CASE("accesses that cannot fail get no check, and their arrays stay in registers") {
  const auto source = [](const std::string& rounds) {
    return R"(constant int table[16] = {1, 2, 3};
      void add(int* to, int amount) { *to += amount; }
      kernel __attribute__((reqd_work_group_size(8, 1, 1))) void k(int n) {
        local int tile[8];
        int sums[2][4] = {0};
        for (int y = 0; y < 2; ++y) {
          for (int x = 0; x < )" +
           rounds + R"(; ++x) add(&sums[y][x], table[(n + x) & 15]);
        }
        ((volatile local int*)tile)[get_local_id(0)] = sums[1][3];
      })";
  };
  const std::string safe = ptx_of(source("4"), {"--check=bounds"});
  CHECK(occurrences(safe, "atom.") == 0);
  CHECK(occurrences(safe, ".local") == 0);
  CHECK(occurrences(ptx_of(source("5"), {"--check=bounds"}), "atom.") > 0);
}

TEST_CASE("a counted loop that will pass its checks runs without them") {
  const std::string ptx = ptx_of(R"(kernel void k(global float* out, int x, int y) {
      local float a[16][16], b[16][16];
      a[y][x] = b[y][x] = out[x];
      barrier(CLK_LOCAL_MEM_FENCE);
      float sum = 0;
      for (int i = 0; i < 16; ++i) sum += a[y][i] * b[i][x];
      *out = sum;
    })",
                                 {"--check=bounds"});
  CHECK(occurrences(ptx, "ld.shared.v4.f32") == 4);
}

TEST_CASE("names that PTX reserves or cannot spell still assemble") {
  if (!has_toolkit()) return;
  check_assembles(ptx_of(R"(
    constant int WARP_SZ[] = {1, 2, 3};
    kernel void größe(global int* x) { *x = WARP_SZ[*x]; printf("%d", *x); }
    kernel void _(void) {})"));
}

TEST_CASE("PTX is for the newest architecture that the device has") {
  CHECK_CONTAINS(ptx_of("", {"--feature=sm=87"}), ".target sm_86");
  CHECK_CONTAINS(ptx_of("", {"--feature=sm=120"}), ".target sm_90");
  CHECK_CONTAINS(build_error("", {"--feature=sm=35"}), "too old");
}

TEST_CASE("--debug keeps the user's lines") {
  const std::string source = "kernel void k(global int* x) {\n#line 70 \"mine.cl\"\n*x = 1; }";
  CHECK(occurrences(ptx_of(source), ".loc") == 0);
  const std::string ptx = ptx_of(source, {"--debug"});
  CHECK_CONTAINS(ptx, " 70 4");
  CHECK_CONTAINS(ptx, "mine.cl");
}

TEST_CASE("common idioms become the instructions that make them fast") {
  struct Idiom {
    std::string statement;
    std::string instruction;
  };
  const std::vector<Idiom> idioms{
      {"out[i] = in[i];", "ld.global.nc.f32"},
      {"out[i] = table[i];", "ld.global.nc.f32"},
      {"barrier(CLK_GLOBAL_MEM_FENCE); out[i] = in[i];", "ld.global.nc.f32"},
      {"vstore4(vload4(i, in), i, out);", "ld.global.nc.v4.f32"},
      {"out[2 * i] = 1; out[2 * i + 1] = in[i];", "st.global.v2.f32"},
      {"global float4* v = (global float4*)out + i; v->x = 1; v->zw = 2; v->y = 3;",
       "st.global.v4."},
      {"out[i] = in[0] * in[1] + in[2];", "fma.rn.f32"},
      {"out[i] = vload_half(i, (global half*)in);", "cvt.f32.f16"},
      {"vstore_half(in[i], i, (global half*)out);", "cvt.rn.f16.f32"},
      {"vstorea_half8(vload8(i, in), i, (global half*)out);", "st.global.v4."},
      {"((global uchar16*)out)[i] = ((global uchar16*)in)[i] + (uchar)1;", "st.global.v4."},
      {"out[i] = __builtin_nontemporal_load(in + i);", "ld.global.cs.b32"},
      {"__builtin_nontemporal_store((float4)in[i], (global float4*)out + i);",
       "st.global.cs.v4.b32"},
      {"kiln_atomic_add(out, in[i]);", "atom.global.add.f32"},
      {"out[i] = sub_group_reduce_add((int)in[i]);", "redux.sync.add"},
      {"out[i] = convert_int_sat(in[i]);", "cvt.rzi.s32.f32"},
  };
  for (const Idiom& idiom : idioms) {
    CAPTURE(idiom.statement);
    const std::string ptx = ptx_of(
        "kernel void k(global const float* restrict in, global float* restrict out,"
        "              constant float* table) { size_t i = get_global_id(0); " +
            idiom.statement + " }",
        {"--feature=buffer_alignment=16"});
    CHECK_CONTAINS(ptx, idiom.instruction);
    if (has_toolkit()) check_assembles(ptx);
  }
}

TEST_CASE("no access is wider than its alignment, and variables keep their padding") {
  const std::string copies = ptx_of(R"(
    kernel void k(global uchar* b, local uchar* l, global short* s, int i) {
      vstore16(vload16(0, b + i), 0, l + i);
      vstore8(vload8(0, s + i), 1, s);
    })");
  CHECK(occurrences(copies, "ld.global.u8") == 16);
  CHECK(occurrences(copies, "st.shared.u8") == 16);
  CHECK(occurrences(copies, "ld.global.u16") == 8);
  const std::string variables = ptx_of(R"(
    constant char3 steps[2] = {(char3)(1, 2, 3), (char3)(4, 5, 6)};
    kernel void k(global int* x) {
      volatile local float3 one;
      one = steps[*x].x;
    })");
  CHECK_CONTAINS(variables, "[8] = {1, 2, 3, 0, 4, 5, 6");
  CHECK_CONTAINS(variables, "[16];");
}

TEST_CASE("PTX avoids the forms that its assembler gets wrong") {
  const auto ptx = [](const char* name) {
    return ptx_of(read_file(data_path("language/checked") / name));
  };
  CHECK_CONTAINS(ptx("narrow_parts.cl"), "cvt.rn.f32.s64");
  const std::string shorts = ptx("short_arithmetic.cl");
  for (const char* wide : {"abs.s32 a", "neg.s32 a", "min.u32 a", "shr.u32 tmp"}) {
    CHECK_CONTAINS(shorts, wide);
  }
  const std::string shuffle = ptx_of(R"(
    kernel void k(global char4* x, global uchar4* mask) { *x = shuffle2(x[0], x[1], *mask); })");
  CHECK(occurrences(shuffle, "bra") == 0);
  CHECK_CONTAINS(ptx("loop_that_starts_with_a_loop.cl"), "bar.warp.sync");
  const std::string bytes = ptx_of(read_file(data_path("language/half/half_low_byte.cl")));
  CHECK(occurrences(bytes, "{ .reg .b32 a; cvt.u32.u16 a, ") == 2);
  CHECK(occurrences(bytes, "{a, b}; }") == occurrences(bytes, "st.global.v2.u8"));
}

TEST_CASE("of two loads that a branch chooses between, the one from local memory comes first") {
  for (const std::string choice :
       {"i == 0 ? x[9] : tile[i]", "i != 0 ? tile[i] : x[9]", "i == 0 ? tile[i] : x[9]"}) {
    CAPTURE(choice);
    const std::string ptx = ptx_of(
        "kernel void k(global int* x, local int* tile) { const int i = get_local_id(0); x[i] = " +
        choice + "; }");
    // The assembler puts the side that the condition jumps to last.
    const std::size_t target = ptx.find("$L__", ptx.find("@%p"));
    const std::size_t last = ptx.find(ptx.substr(target, ptx.find(';', target) - target) + ':');
    REQUIRE(last != std::string::npos);
    CHECK(ptx.find("ld.global", last) < ptx.find("ld.shared", last));
  }
}

TEST_CASE("an atomic has a fence on each side that its order names") {
  const auto steps = [](const std::string& order) {
    const std::string ptx = ptx_of(
        "kernel void k(global int* x) { __atomic_fetch_add(x, 2, __ATOMIC_" + order + "); }");
    const std::size_t atomic = ptx.find("atom.global");
    return std::pair(occurrences(ptx.substr(0, atomic), "membar.gl"),
                     occurrences(ptx.substr(atomic), "membar.gl"));
  };
  using Fences = std::pair<std::size_t, std::size_t>;
  CHECK(steps("RELAXED") == Fences(0, 0));
  CHECK(steps("RELEASE") == Fences(1, 0));
  CHECK(steps("ACQUIRE") == Fences(0, 1));
  CHECK(steps("SEQ_CST") == Fences(1, 1));
}

TEST_CASE("a private array that only unrollable loops index stays in registers") {
  const std::string ptx = ptx_of(R"(
    kernel void k(global float* x, int n) {
      float sums[8][8] = {{0}};
      for (int k = 0; k < n; ++k)
        for (int i = 0; i < 8; ++i)
          for (int j = 0; j < 8; ++j) sums[i][j] += x[k * 8 + i] * x[k * n + j];
      for (int i = 0; i < 64; ++i) x[i * n] = sums[i / 8][i % 8];
    })",
                                 {"--option=-cl-nv-maxrregcount=128"});
  CHECK(occurrences(ptx, ".local") == 0);
  CHECK_CONTAINS(ptx, ".maxnreg 128");
}

TEST_CASE("every shape of image is read and written, with no copy of its argument") {
  struct Shape {
    std::string type, position, geometry;
  };
  for (const Shape& shape : std::vector<Shape>{{"1d", "p.x", "1d"},
                                               {"1d_array", "p.xy", "a1d"},
                                               {"2d", "p.xy", "2d"},
                                               {"2d_array", "p", "a2d"},
                                               {"3d", "p", "3d"},
                                               {"1d_buffer", "p.x", ""}}) {
    CAPTURE(shape.type);
    const std::string ptx =
        ptx_of(R"(
      #pragma OPENCL EXTENSION cl_khr_fp16 : enable
      float4 at(IMAGE image, int4 p) { return read_imagef(image, AT); }
      kernel void k(IMAGE in, write_only IMAGE out, read_write IMAGE both, sampler_t s, float4 f) {
        const int4 p = convert_int4(f) + (int)get_global_id(0);
        write_imagef(out, AT, at(in, p) + read_imagef(both, AT));
        write_imagei(both, AT, read_imagei(in, AT) + read_imagei(both, AT));
        write_imageui(both, AT, read_imageui(in, AT) + get_image_width(out));
      #if SAMPLED
        { const float4 p = f; f = read_imagef(in, s, AT); }
      #endif
        write_imageh(out, AT, convert_half4(f));
      })",
               {"--feature=images", "--option=-cl-std=CL3.0",
                "--option=-DIMAGE=image" + shape.type + "_t", "--option=-DAT=" + shape.position,
                shape.geometry.empty() ? "--option=-w" : "--option=-DSAMPLED"});
    CHECK(occurrences(ptx, "[" + std::to_string(sizeof(backend::PtxImage)) + "]") == 3);
    CHECK_CONTAINS(ptx, ".param .u32 k_param_3");
    CHECK(occurrences(ptx, ".local") == 0);
    if (shape.geometry.empty()) {
      CHECK_CONTAINS(ptx, "tex.1d.v4.u32.s32");
      CHECK(occurrences(ptx, "sust") == 0);
    } else {
      for (const char* instruction : {"tex.level.", "suld.b.", "sust.b."}) {
        CHECK_CONTAINS(ptx, instruction + shape.geometry + '.');
      }
    }
    if (has_toolkit()) check_assembles(ptx);
  }
  CHECK_CONTAINS(build_error("kernel void k(read_only image2d_t image) {}"), "image");
}

TEST_CASE("a texel that is read twice is fetched once") {
  const std::string ptx = ptx_of(R"(
    kernel void k(read_only image2d_t in, global float4* out, int2 p) {
      out[0] = read_imagef(in, p);
      if (p.x > 1) out[p.y] = read_imagef(in, p);
    })",
                                 {"--feature=images"});
  CHECK(occurrences(ptx, "tex.2d") == 1);
}

TEST_CASE("a filter does not hold all its texels in registers") {
  if (!has_toolkit()) return;
  const std::string report = check_assembles(ptx_of(R"(
    kernel void k(read_only image2d_t in, write_only image2d_t out) {
      const int2 at = (int2)(get_global_id(0), get_global_id(1));
      float4 sum = 0;
      for (int i = 0; i < 25; ++i) sum += (i + 1) * read_imagef(in, at + (int2)(i % 5, i / 5));
      write_imagef(out, at, sum);
    })",
                                                    {"--feature=images"}),
                                             "-O3");
  CHECK_MESSAGE(std::stoi(report.substr(report.find("Used ") + 5)) <= 64, report);
}

TEST_CASE("OpenCL C 3.0 and half use the hardware's instructions") {
  for (const auto& [statement, instruction] : std::vector<std::pair<std::string, std::string>>{
           {"h[i] = h[i] * h[0] + h[1];", "fma.rn.f16x2"},
           {"h[i] = fma(h[i], h[0], h[1]);", "fma.rn.f16x2"},
           {"h[i] = fma(-h[i], h[i], h[i]);", "neg.f16x2"},
           {"h[i] -= h[0];", "sub.rn.f16x2"},
           {"h[i].x *= h[0].y;", "mul.rn.f16 "},
           {"x[i] = dot(as_uchar4(x[0]), as_char4(x[1]));", "dp4a.u32.s32"},
           {"x[i] = sub_group_ballot(x[i] > 0).x;", "vote.sync.ballot"},
           {"x[i] = to_local(x[0] ? (int*)x : (int*)l) != 0;", "isspacep"},
           {"x[i] = atomic_fetch_add((atomic_int*)(x[0] ? (int*)x : (int*)l), 2);", "atom.add"},
       }) {
    CAPTURE(statement);
    const std::string source =
        "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
        "kernel void k(global half4* h, global int* x, local int* l) {"
        "  size_t i = get_global_id(0); " +
        statement + " }";
    const std::string ptx = ptx_of(source, {"--option=-cl-std=CL3.0"});
    CHECK_CONTAINS(ptx, instruction);
    if (!has_toolkit()) continue;
    check_assembles(ptx);
    check_assembles(ptx_of(source, {"--option=-cl-std=CL3.0", "--feature=sm=50"}));
  }
}

TEST_CASE("fma on halves rounds once on a GPU without half arithmetic") {
  const std::string ptx = ptx_of("kernel void k(global half2* h) { h[0] = fma(h[1], h[2], h[3]); }",
                                 {"--feature=sm=52"});
  CHECK(occurrences(ptx, "fma.rn.f64") == 2);
  CHECK(occurrences(ptx, "cvt.rn.f16.f64") == 2);
}

TEST_CASE("each trap reports its own file and line") {
  const std::string ptx = ptx_of(R"(
    #line 7 "a.h"
    __attribute__((noinline)) void check(int x) { if (x < 0) __builtin_trap(); }
    #line 9 "b\n.cl"
    kernel void k(global int* x) { check(x[0]); if (x[1]) __builtin_trap();
      if (x[2]) __builtin_trap(); })");
  const auto reports = [&](std::uint64_t line) {
    return occurrences(ptx, std::to_string((1ULL << 32) + line) + ';') +
           occurrences(ptx, std::to_string((2ULL << 32) + line) + ';');
  };
  for (const std::uint64_t line : {7, 9, 10}) CHECK(reports(line) == 1);
  CHECK_CONTAINS(ptx, std::string(backend::ptx_trap_files) + "[10]");
  if (has_toolkit()) check_assembles(ptx);
  CHECK(occurrences(ptx_of("kernel void k(void) {}"), backend::ptx_trap_report) == 0);
}

TEST_CASE("calls pass only what LLVM's PTX writer passes whole") {
  for (const std::string type : {"uchar2", "char3", "char16", "short3", "half", "half2", "bool",
                                 "float3", "Mixed", "Overlaid", "pointer"}) {
    CAPTURE(type);
    const std::string source = R"(
      #pragma OPENCL EXTENSION cl_khr_fp16 : enable
      typedef struct { float3 v; char c; uchar2 u[2]; } Mixed;
      typedef union { struct { char c; long l; } padded; int words[3]; } Overlaid;
      __attribute__((noinline)) T pick(T a, T b, int which) { return which ? a : b; }
      kernel void k(global T* x, int n) { x[0] = pick(x[1], pick(x[2], (T){}, n), n + 1); })";
    const std::string places = R"(
      __attribute__((noinline)) local int* pick(local int* a, int n) { return a + a[n]; }
      kernel void k(local int* x, int n) { *pick(pick(x, n), n + 1) = 1; })";
    const std::string& text = type == "pointer" ? places : source;
    const std::string ir = ir_after("simplify-signatures", text, {"--option=-DT=" + type});
    const std::size_t start = ir.find("define internal");
    REQUIRE(start != std::string::npos);
    const std::string signature = ir.substr(start, ir.find('\n', start) - start);
    for (const char* form : {"byval", "i8>", "i16>", "half", "addrspace(3)", "%struct.Mixed"}) {
      CHECK_MESSAGE(occurrences(signature, form) == 0, signature);
    }
    if (has_toolkit()) check_assembles(ptx_of(text, {"--option=-DT=" + type}));
  }
}

TEST_CASE("a generic pointer's space is found when compiling, and a wrong guess still builds") {
  const std::string known = ptx_of(R"(
    int get(int* p) { return to_global(p) ? *to_global(p) : to_local(p) ? *to_local(p) : *p; }
    kernel void k(global int* x, local int* l) { int own = x[1]; *x = get(x) + get(l) + get(&own); })",
                                   {"--option=-cl-std=CL3.0"});
  CHECK(occurrences(known, "isspacep") == 0);
  const std::string late = ptx_of(R"(
    kernel void k(global int* x, local int* l) {
      local int array[4];
      int* all[] = {x, l, array + 1};
      for (int i = 0; i < 3; ++i) if (to_global(all[i])) ++*to_global(all[i]);
    })",
                                  {"--option=-cl-std=CL3.0"});
  if (has_toolkit()) check_assembles(late);
}

TEST_CASE("a local pointer that may be null is tested before it escapes as a generic one") {
  const auto tests_in = [](const std::string& pointer) {
    return occurrences(ptx_of("kernel void k(local int* l, local void* stored, global ulong* out) {"
                              "  *out = (ulong)(int*)" +
                                  pointer + "; }",
                              {"--option=-cl-std=CL3.0"}),
                       "selp");
  };
  CHECK(tests_in("*(local int* local*)stored") == 1);
  CHECK(tests_in("l") == 0);
}

TEST_CASE("a built-in that is one instruction does not make its caller inline") {
  CHECK_CONTAINS(ptx_of(R"(
    __attribute__((noinline)) int f(global half* x) { return convert_int_sat(vload_half(0, x)); }
    kernel void k(global half* x, global int* y) { *y = f(x); })"),
                 "call.uni");
}

TEST_CASE("a function that takes an image stays a call only if it says so") {
  const auto filter = [](const std::string& attribute) {
    std::string source = attribute + R"(
      float4 at(image2d_t image, sampler_t way, int x) { return read_imagef(image, way, (float2)x); }
      kernel void k(image2d_t image, global float4* sum, int x) { *sum = 0)";
    for (int tap = 0; tap < 81; ++tap) {
      source +=
          "+ at(image, CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST, x + " + std::to_string(tap) + ")";
    }
    return ptx_of(source + "; }", {"--feature=images"});
  };
  CHECK(occurrences(filter(""), "call.uni") == 0);
  const std::string called = filter("__attribute__((noinline))");
  CHECK(occurrences(called, "call.uni") == 81);
  CHECK(occurrences(called, "ld.param.u8") == 0);
  if (has_toolkit()) check_assembles(called);
}

TEST_CASE("a local array that only a called function names is still the kernel's") {
  for (const std::uint64_t count : {64, 16384}) {
    const backend::Binary binary = build_with_clc(
        R"(
      __attribute__((noinline)) int swap(volatile local int* all, int i) {
        const int old = all[i];
        all[i] = i;
        return old;
      }
      kernel void k(global int* x) { local int all[COUNT]; *x = swap(all, x[1]) + swap(all, x[2]); }
      kernel void other(void) {})",
        {"--output=ptx", "--verify", "--option=-DCOUNT=" + std::to_string(count)});
    CHECK(binary.kernels.at(0).local_memory == 4 * count);
    CHECK(binary.kernels.at(1).local_memory == 0);
    if (has_toolkit()) check_assembles(binary.image);
  }
}

}  // namespace kiln::test
