#include "reflection.hpp"

#include <kiln/backend/declaration.hpp>

#include "ptx.hpp"
#include "test_support.hpp"
#include "variables.hpp"

namespace kiln::test {
namespace {

std::vector<Parameter> reflected(const std::string& entry, std::string_view source) {
  return cuda::reflect_cuda(cuda::read_ptx_entries(".entry " + entry + " { ret; }"), {}, source)
      .at(0)
      .parameters;
}

/// Of `P*`, as `name@offset*count`, with a dot for each level down.
std::string fields_in(const std::string& source) {
  const std::string encoded =
      cuda::reflect_cuda(cuda::read_ptx_entries(".entry _Z1kP1P(.param .u64 a) { ret; }"), {},
                         source)
          .at(0)
          .declaration;
  if (encoded.empty()) return "";
  std::string text;
  const auto declaration = backend::Declaration::decode(encoded);
  for (const StructField& field : declaration.parameters.at(0).fields) {
    text += std::string(field.depth, '.') + field.name + '@' + std::to_string(field.offset) + '*' +
            std::to_string(field.count) + ' ';
  }
  return text;
}

constexpr Type float_type = Type::of(Scalar::f32);

}  // namespace

TEST_CASE("PTX shows its parameters' sizes, its group size and its shared memory") {
  const auto kernels = cuda::read_ptx_entries(read_file(data_path("cuda/store.ptx")));
  REQUIRE(kernels.size() == 1);
  const std::vector<Parameter> expected{
      {"out", "u64", ParameterKind::opaque, Type::of(Scalar::u64)},
      {"value", "u32", ParameterKind::opaque, Type::of(Scalar::u32)},
      {"unused", "f32", ParameterKind::opaque, float_type},
      {"blob", "b8[16]", ParameterKind::opaque, Type::structure(16)}};
  CHECK(kernels[0].parameters == expected);
  CHECK(kernels[0].required_group_size == std::array{2U, 1U, 1U});
  CHECK(kernels[0].local_memory == 64);
}

TEST_CASE("a mangled symbol gives exact types, and the source gives names") {
  const std::vector<Parameter> expected{
      {"x", "float*", ParameterKind::buffer, float_type},
      {"p", "float3", ParameterKind::value, {Scalar::f32, 3, 12}},
      {"", "unsigned long", ParameterKind::value, Type::of(Scalar::u64)}};
  CHECK(reflected(
            "_Z1kPKf6float3m(.param .u64 a, .param .align 4 .b8 b[12], .param .u64 c)",
            "__global__ void k(const real* __restrict__ x, /* a, b */ float3 p, unsigned long);") ==
        expected);
}

TEST_CASE("an extern C kernel has the types that its source states plainly") {
  const std::string entry = "k(.param .u64 a, .param .f32 b)";
  const std::string declaration = "extern \"C\" __global__ void k(float* x, real a) {}\n";
  const std::vector<Parameter> expected{{"x", "float*", ParameterKind::buffer, float_type},
                                        {"a", "real", ParameterKind::opaque, float_type}};
  CHECK(reflected(entry, declaration) == expected);
  CHECK(!reflected(entry, "#define float double\n" + declaration).at(0).type.known());
  const std::string other = "__global__ void k(int* y, real a) {}\n";
  CHECK(reflected(entry, "#if A\n" + declaration + "#else\n" + other + "#endif").at(0).kind ==
        ParameterKind::opaque);
}

TEST_CASE("a plain struct has the fields that its text shows") {
  CHECK(fields_in("struct P { char tag; float3 a, b[2]; float4 v; const int* p; };") ==
        "tag@0*1 a@4*1 b@16*2 v@48*1 p@64*1 @80*0 ");
  CHECK(fields_in("typedef struct { short low, high; } Span;\n"
                  "typedef struct P { unsigned char n; Span spans[2][3]; double d; } P;") ==
        "n@0*1 spans@2*6 .low@0*1 .high@2*1 d@32*1 @40*0 ");
}

TEST_CASE("a struct whose layout is in doubt has no fields") {
  for (const char* source : {
           "struct __align__(16) P { float x; };",
           "struct P { float x; } __attribute__((aligned(16)));",
           "struct P { alignas(16) float x; };",
           "#pragma pack(1)\nstruct P { char c; float x; };",
           "struct P : Base { float x; };",
           "struct P { real x; };",
           "#define float double\nstruct P { float x; };",
           "struct P { float x[N]; };",
           "struct P { float x[010]; };",
           "struct P { int x : 3; };",
           "struct P { float *x, y; };",
           "struct P { static float* all; float x; };",
           "struct P { virtual void f(); float x; };",
           "struct P { float x;\n#if A\nfloat y;\n#endif\n};",
           "#if A\nstruct P { float x; };\n#else\nstruct alignas(8) P { float x; };\n#endif",
           "struct P { float x",
       }) {
    CAPTURE(source);
    CHECK(fields_in(source) == "");
  }
}

TEST_CASE("the integers of <cstdint> are types only where it is included") {
  const std::string entry = "k(.param .u64 a)";
  const std::string declaration = "extern \"C\" __global__ void k(std::uint16_t* x);";
  CHECK(reflected(entry, "#include <cstdint>\n" + declaration).at(0).type == Type::of(Scalar::u16));
  CHECK(!reflected(entry, declaration).at(0).type.known());
}

TEST_CASE("texture and surface objects keep their names, whatever the symbol says") {
  for (const std::string symbol : {"k", "_Z1kyy"}) {
    const auto parameters =
        reflected(symbol + "(.param .u64 a, .param .u64 b)",
                  "__global__ void k(const cudaTextureObject_t from, CUsurfObject to);");
    CHECK(parameters.at(0).type_name == "cudaTextureObject_t");
    CHECK(parameters.at(1).type_name == "cudaSurfaceObject_t");
  }
}

TEST_CASE("PTX shows the variables that it defines") {
  const std::vector<backend::VariableInfo> expected{{"a", "a", Type::of(Scalar::i32), 4},
                                                    {"b", "b", Type::of(Scalar::f32, 2), 48},
                                                    {"c", "c", {}, 12}};
  CHECK(cuda::read_ptx_variables(R"(
    .visible .global .attribute(.managed) .align 4 .s32 a = 5;
    .const .v2 .f32 b[2][3];
    .global .align 4 .b8 c[12] = {1, 2};
    .extern .global .u32 elsewhere;
    .global .b8 $str[3] = {104, 105};
    .global .texref picture;
    .entry k(.param .u64 .ptr .global .align 8 p) { ld.global.u32 %r1, [a]; })") == expected);
}

TEST_CASE("a CUDA C++ variable has the type that its declaration spells out") {
  const auto type_in = [](const std::string& source) -> std::optional<Type> {
    const auto variables = cuda::reflect_cuda_variables({{"x", "x", {}, 48}}, source);
    return variables.empty() ? std::nullopt : std::optional(variables[0].type);
  };
  CHECK(type_in("#define N 4\n__constant__ float x[N * (1 + 2)] = {1, 2};") == float_type);
  CHECK(type_in("__device__ unsigned char a = f(1, 2), *b, x[48];") == Type::of(Scalar::u8));
  CHECK(type_in("static __device__ __align__(16) float3 x[4];") == Type{Scalar::f32, 3, 12});
  CHECK(type_in("__device__ __managed__ int64_t x[6];") == Type::of(Scalar::i64));
  CHECK(type_in("__device__ const float* x[6];") == Type::of(Scalar::u64));
  CHECK(type_in("__device__ int f(int x) { return x; } __device__ Cell x;") == Type{});
  CHECK(type_in("#define float double\n__device__ float x[6];") == Type{});
  CHECK(type_in("#if A\n__device__ int x[12];\n#else\n__device__ float x[12];\n#endif") == Type{});
  CHECK(type_in("DECLARE(x)") == Type{});
  CHECK(cuda::reflect_cuda_variables({{"_ZZ1kE1x", "_ZZ1kE1x", {}, 4}}, "") ==
        std::vector<backend::VariableInfo>(1));
  // The compiler folds these into the code, and a header declared the last.
  CHECK(!type_in("const __device__ float x[12] = {};"));
  CHECK(!type_in("__device__ float* const x[6] = {};"));
  CHECK(!type_in("#include <curand_kernel.h>"));
}

}  // namespace kiln::test
