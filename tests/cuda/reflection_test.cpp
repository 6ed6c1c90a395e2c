#include "reflection.hpp"

#include "ptx.hpp"
#include "test_support.hpp"

namespace kiln::test {
namespace {

std::vector<Parameter> reflected(const std::string& entry, std::string_view source) {
  return cuda::reflect_cuda(cuda::read_ptx_entries(".entry " + entry + " { ret; }"), {}, source)
      .at(0)
      .parameters;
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

}  // namespace kiln::test
