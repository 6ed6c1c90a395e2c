#include "passes/half_pairs.hpp"
#include "targets/vulkan/device.hpp"
#include "targets/vulkan/legalise/passes.hpp"
#include "targets/vulkan/operations.hpp"

#include <llvm/IR/IntrinsicInst.h>

// GLSL holds a half as its bits. Arithmetic is that of pairs, and all else is done in `float`.
namespace kiln::clc::vulkan {

using namespace llvm;

namespace {

bool is_half(const Value* value) { return value->getType()->getScalarType()->isHalfTy(); }

bool computes_on_halves(Instruction& instruction) {
  const Intrinsic::ID id = intrinsic_of(instruction);
  // `expand_operations` does these two on the bits of any real.
  const bool is_function =
      !is_contained({Intrinsic::not_intrinsic, Intrinsic::copysign, Intrinsic::is_fpclass}, id);
  const bool converts = isa<CastInst>(instruction) && !isa<BitCastInst>(instruction);
  return (is_function || converts || isa<BinaryOperator, UnaryOperator, FCmpInst>(instruction)) &&
         (is_half(&instruction) || any_of(instruction.operands(), is_half));
}

class HalfExpansion {
 public:
  explicit HalfExpansion(Instruction& instruction)
      : instruction_(instruction), builder_(&instruction) {}

  Value* expand() {
    constexpr std::uint16_t sign = 0x8000;
    Value* first = instruction_.getOperand(0);
    if (const std::optional<PairOperation> operation = as_pair_operation(instruction_)) {
      SmallVector<Value*> words;
      for (Value* operand : value_operands(instruction_)) {
        words.push_back(builder_.CreateZExt(bits(operand), builder_.getInt32Ty()));
      }
      return half(call_on_pairs(builder_, *operation, words));
    }
    if (intrinsic_of(instruction_) == Intrinsic::fabs) {
      return half(builder_.CreateAnd(bits(first), sign - 1));
    }
    switch (instruction_.getOpcode()) {
      case Instruction::FNeg:
        return half(builder_.CreateXor(bits(first), sign));
      case Instruction::FPExt:
        return builder_.CreateFPExt(widen(first), instruction_.getType());
      case Instruction::FPTrunc:
        return narrow(first);
      case Instruction::FDiv:
        if (instruction_.hasAllowReciprocal()) return in_float();
        return half(call_primitive(builder_, "__kiln_half_quotient", builder_.getInt16Ty(),
                                   {bits(first), bits(instruction_.getOperand(1))}));
      default:
        return in_float();
    }
  }

 private:
  Value* bits(Value* value) { return builder_.CreateBitCast(value, builder_.getInt16Ty()); }

  Value* half(Value* word) {
    return builder_.CreateBitCast(builder_.CreateTrunc(word, builder_.getInt16Ty()),
                                  builder_.getHalfTy());
  }

  Value* widen(Value* value) {
    return call_primitive(builder_, "__kiln_float_from_half", builder_.getFloatTy(), bits(value));
  }

  Value* narrow(Value* real) {
    const char* name =
        real->getType()->isFloatTy() ? "__kiln_half_from_float" : "__kiln_half_from_double";
    Value* to_nearest_even = builder_.getInt32(0);
    return half(call_primitive(builder_, name, builder_.getInt16Ty(), {real, to_nearest_even}));
  }

  Value* in_float() {
    SmallVector<Value*> operands(value_operands(instruction_));
    for (Value*& operand : operands) operand = is_half(operand) ? widen(operand) : operand;
    Type* type = is_half(&instruction_) ? builder_.getFloatTy() : instruction_.getType();
    Value* result = nullptr;
    if (isa<IntrinsicInst>(instruction_)) {
      result = builder_.CreateIntrinsic(type, intrinsic_of(instruction_), operands);
    } else {
      Instruction* copy = builder_.Insert(instruction_.clone());
      copy->mutateType(type);
      copy->setMetadata(LLVMContext::MD_fpmath, nullptr);
      for (unsigned i = 0; i < operands.size(); ++i) copy->setOperand(i, operands[i]);
      result = copy;
    }
    return is_half(&instruction_) ? narrow(result) : result;
  }

  Instruction& instruction_;
  Builder builder_;
};

/// Empty if the library must do it in `float`.
std::optional<Op> packed_form(PairOperation operation, const Device& device) {
  if (!device.fp16 || (operation == PairOperation::fma && !device.fused_fma32)) return std::nullopt;
  constexpr std::array forms{Op::pair_add, Op::pair_subtract, Op::pair_multiply, Op::pair_fma,
                             Op::pair_fma, Op::pair_min,      Op::pair_max};
  return forms.at(static_cast<std::size_t>(operation));
}

}  // namespace

void expand_halves(Program& program) {
  const auto find = [&] {
    std::vector<Instruction*> found = all(program.module);
    erase_if(found, [](Instruction* instruction) { return !computes_on_halves(*instruction); });
    return found;
  };
  // The optimiser turns some arithmetic on lanes back into arithmetic on their vectors.
  if (!find().empty()) run_llvm(program, "function(scalarizer)");
  for (Instruction* instruction : find()) {
    replace(*instruction, HalfExpansion(*instruction).expand());
  }
  const Device device(program.request);
  for (CallInst* call : all<CallInst>(program.module)) {
    const std::optional<PairOperation> operation = called_pair_operation(*call);
    const std::optional<Op> packed = operation ? packed_form(*operation, device) : std::nullopt;
    if (!packed) continue;
    Builder builder(call);
    for (Use& operand : call->args()) {
      Value* plain = negated_pair(operand);
      if (plain != nullptr) operand = emit(builder, Op::pair_negate, plain->getType(), plain);
    }
    replace_call(*call, *packed);
  }
}

}  // namespace kiln::clc::vulkan
