#include "device.hpp"
#include "ir.hpp"
#include "memory.hpp"
#include "passes.hpp"

#include <array>
#include <string_view>

namespace kiln::clc::glsl {

using namespace llvm;

namespace {

struct Builtin {
  std::string_view name;  ///< A whole name, or an intrinsic's name without its types.
  std::string_view code;  ///< As for `call_glsl`. `prelude.glsl` defines what GLSL does not.
};

constexpr auto builtins = std::to_array<Builtin>({
    {"llvm.fabs", "abs($0)"},
    {"llvm.floor", "floor($0)"},
    {"llvm.ceil", "ceil($0)"},
    {"llvm.trunc", "trunc($0)"},
    {"llvm.rint", "roundEven($0)"},
    {"llvm.nearbyint", "roundEven($0)"},
    {"llvm.roundeven", "roundEven($0)"},
    {"llvm.round.f32", "trunc(plus_half_float($0))"},
    {"llvm.round.f64", "trunc(plus_half_double($0))"},
    {"llvm.sqrt", "sqrt($0)"},
    {"llvm.fma", "fma($0, $1, $2)"},
    {"llvm.fmuladd", "fma($0, $1, $2)"},
    {"llvm.minnum.f32", "min_float($0, $1)"},
    {"llvm.maxnum.f32", "max_float($0, $1)"},
    {"llvm.minnum.f64", "min_double($0, $1)"},
    {"llvm.maxnum.f64", "max_double($0, $1)"},
    {"llvm.ctlz.i32", "uint(31 - findMSB($0))"},
    {"llvm.cttz.i32", "min(uint(findLSB($0)), 32u)"},
    {"llvm.ctpop.i32", "uint(bitCount($0))"},
    {"llvm.bitreverse.i32", "bitfieldReverse($0)"},
    {"llvm.ctlz.i64", "leading_zeros($0)"},
    {"llvm.cttz.i64", "trailing_zeros($0)"},
    {"llvm.ctpop.i64", "count_ones($0)"},
    {"llvm.bitreverse.i64", "from_halves(bitfieldReverse(halves_of($0)).yx)"},

    {"__kiln_local_id", "gl_LocalInvocationID[$0]"},
    {"__kiln_local_size", "gl_WorkGroupSize[$0]"},
    {"__kiln_group_id", "gl_WorkGroupID[$0]"},
    {"__kiln_first_id", "launch.first_id[$0]"},
    {"__kiln_first_group", "launch.first_group[$0]"},
    {"__kiln_groups", "launch.groups[$0]"},
    {"__kiln_dimensions", "launch.dimensions"},
    {"__kiln_barrier", "barrier()"},
    {"__kiln_fence", "groupMemoryBarrier()"},
    {"__kiln_sub_group_id", "gl_SubgroupID"},
    {"__kiln_sub_group_lane", "gl_SubgroupInvocationID"},
    {"__kiln_sub_group_barrier", "subgroupBarrier()"},
    {"__kiln_sub_group_shuffle", "subgroupShuffle($0, $1)"},
    {"__kiln_sub_group_exchange", "subgroupShuffleXor($0, $1)"},

    {"__glsl_sin", "sin($0)"},
    {"__glsl_cos", "cos($0)"},
    {"__glsl_exp2", "exp2($0)"},
    {"__glsl_log2", "log2($0)"},
    {"__glsl_sqrt", "sqrt($0)"},
    {"__glsl_inversesqrt", "inversesqrt($0)"},
    {"__glsl_divide", "($0 / $1)"},
    {"__glsl_unpack_half", "unpackHalf2x16($0).x"},
    {"__glsl_pack_half", "packHalf2x16(vec2($0, 0.0))"},
    {"__glsl_opaque_zero", opaque_zero_code},
    {"__glsl_exact_fma", "exact_fma($0, $1, $2)"},
});

/// For barriers and fences whose flags cover global memory.
constexpr auto global_fences = std::to_array<Builtin>({
    {"__kiln_barrier", "groupMemoryBarrier(), barrier()"},
    {"__kiln_fence", "memoryBarrier()"},
});

/// lavapipe's `fma` rounds twice, and it rounds large doubles to integers wrongly.
constexpr auto lavapipe_builtins = std::to_array<Builtin>({
    {"llvm.fma.f32", "fma_in_double($0, $1, $2)"},
    {"llvm.fma.f64", "compensated_fma($0, $1, $2)"},
    {"llvm.rint.f64", "round_even_double($0)"},
    {"llvm.nearbyint.f64", "round_even_double($0)"},
    {"llvm.roundeven.f64", "round_even_double($0)"},
    {"llvm.floor.f64", "floor_double($0)"},
    {"llvm.ceil.f64", "(-floor_double(-$0))"},
    {"llvm.trunc.f64", "trunc_double($0)"},
    {"llvm.round.f64", "trunc_double(plus_half_double($0))"},
});

constexpr auto correctly_rounded_builtins = std::to_array<Builtin>({
    {"llvm.sqrt.f32", "float(sqrt(double($0)))"},
});

/// For a work-group that Vulkan runs as one row. Only then are its sub-groups sure to be full.
constexpr auto one_row_builtins = std::to_array<Builtin>({
    {"__kiln_local_id", "local_id_in_row()[$0]"},
    {"__kiln_local_size", "group_size[$0]"},
});

std::string_view find_code(ArrayRef<Builtin> table, StringRef name) {
  for (const Builtin& builtin : table) {
    StringRef rest = name;
    if (rest.consume_front(builtin.name) && (rest.empty() || rest.front() == '.')) {
      return builtin.code;
    }
  }
  return {};
}

class BuiltinLowering {
 public:
  BuiltinLowering(const Request& request, Function& kernel)
      : device_(request),
        kernel_(kernel),
        correctly_rounded_(request.has_option("-cl-fp32-correctly-rounded-divide-sqrt") &&
                           !device_.lavapipe) {
    // NVIDIA fills sub-groups across rows.
    one_row_ = !device_.nvidia && any_of(all<CallInst>(kernel), [](const CallInst* call) {
      return call->getCalledOperand()->getName().starts_with("__kiln_sub_group_");
    });
  }

  void run() {
    declare(kernel_, one_row_ ? "layout(local_size_x_id = 4) in;"
                              : "layout(local_size_x_id = 0, local_size_y_id = 1, "
                                "local_size_z_id = 2) in;");
    for (Instruction* instruction : all(kernel_)) {
      auto* call = dyn_cast<CallInst>(instruction);
      if (call != nullptr && !glsl_code(*call)) {
        lower_call(*call);
      } else if (instruction->getOpcode() == Instruction::FDiv) {
        lower_division(*instruction);
      }
    }
  }

 private:
  [[nodiscard]] std::string_view code_for(const CallInst& call, StringRef name) const {
    const bool is_fence = !find_code(global_fences, name).empty();
    const std::pair<bool, ArrayRef<Builtin>> tables[] = {
        {is_fence && fences_global_memory(call), global_fences},
        {device_.lavapipe, lavapipe_builtins},
        {correctly_rounded_, correctly_rounded_builtins},
        {one_row_, one_row_builtins},
        {true, builtins},
    };
    for (const auto& [applies, table] : tables) {
      const std::string_view code = applies ? find_code(table, name) : "";
      if (!code.empty()) return code;
    }
    fail_at(call, "'" + name.str() + "' is not supported on Vulkan");
  }

  void lower_call(CallInst& call) {
    Builder builder(&call);
    const StringRef name = call.getCalledOperand()->getName();
    if (name == "__kiln_sub_group_width") {
      replace(call, builder.getInt32(device_.sub_group_size));
      return;
    }
    if (name == "llvm.sqrt.f32") check_can_round_correctly(call);
    const SmallVector<Value*> arguments(call.args());
    replace(call, call_glsl(builder, std::string(code_for(call, name)), call.getType(), arguments,
                            call.doesNotAccessMemory() ? Effect::none : Effect::writes));
  }

  // Vulkan bounds the error of a float quotient only for divisors of up to 2^126. lavapipe's
  // quotients and square roots are exact.
  void lower_division(Instruction& division) {
    if (!division.getType()->isFloatTy() || device_.lavapipe) return;
    const auto* divisor = dyn_cast<ConstantFP>(division.getOperand(1));
    const bool in_range = divisor != nullptr && ilogb(divisor->getValue()) < 126;
    if (!correctly_rounded_ && (in_range || division.hasAllowReciprocal())) return;
    check_can_round_correctly(division);
    Builder builder(&division);
    replace(division,
            call_glsl(builder, correctly_rounded_ ? "divide_in_double($0, $1)" : "divide($0, $1)",
                      division.getType(), {division.getOperand(0), division.getOperand(1)}));
  }

  void check_can_round_correctly(const Instruction& where) const {
    if (correctly_rounded_ && !device_.fp64) {
      fail_at(where,
              "-cl-fp32-correctly-rounded-divide-sqrt needs doubles, which this device lacks");
    }
  }

  Device device_;
  Function& kernel_;
  bool correctly_rounded_;
  bool one_row_ = false;
};

}  // namespace

void lower_builtins(Program& program) {
  for (const backend::KernelInfo& kernel : program.binary.kernels) {
    BuiltinLowering(program.request, program.function(kernel)).run();
  }
}

}  // namespace kiln::clc::glsl
