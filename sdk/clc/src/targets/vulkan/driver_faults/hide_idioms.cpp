#include "targets/vulkan/device.hpp"
#include "targets/vulkan/driver_faults/workarounds.hpp"
#include "targets/vulkan/operations.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/KnownBits.h>

// NVIDIA 580 recognises idioms for which it then writes wrong code, or none; most of them only in a
// kernel that also uses doubles or divides 64-bit numbers. Each is broken up by a value that it
// cannot see through. A hidden constant costs nothing in a loop, so that is preferred.
namespace kiln::clc::vulkan {

using namespace llvm;
using namespace PatternMatch;

namespace {

/// Each use has a zero of its own, or hiding a value twice would undo it.
enum class Zero : std::uint8_t { loaded, stored, operand, result };

Value* opaque(Builder& builder, Type* type, Zero zero) {
  return emit(builder, Op::opaque_zero, type, builder.getInt32(static_cast<unsigned>(zero)));
}

void hide(Use& operand, Zero zero = Zero::operand) {
  Builder builder(cast<Instruction>(operand.getUser()));
  operand = builder.CreateXor(operand, opaque(builder, operand->getType(), zero));
}

void hide_result(Instruction& value, Zero zero = Zero::result,
                 Instruction::BinaryOps by = Instruction::Xor) {
  Builder builder(value.getNextNode());
  Value* hidden = builder.CreateBinOp(by, &value, opaque(builder, value.getType(), zero));
  value.replaceUsesWithIf(hidden, [&](const Use& use) { return use.getUser() != hidden; });
}

bool is_one_bit(const Value* value, const DataLayout& layout) {
  return !isa<Constant>(value) && computeKnownBits(value, layout).countMaxActiveBits() <= 1;
}

/// It takes `(x & 1) * n` for a choice between n and 0, and chooses wrongly.
void hide_one_bit_factors(Instruction& instruction) {
  if (instruction.getOpcode() != Instruction::Mul) return;
  for (Use& factor : instruction.operands()) {
    if (is_one_bit(factor, instruction.getDataLayout())) hide(factor);
  }
}

/// It cannot compile `(a > b) - (a < b)`, however that is spelt.
void hide_three_way_comparison(Instruction& instruction) {
  const auto is_sign = [](Value* value) {
    Value* condition = nullptr;
    return (match(value, m_ZExtOrSExt(m_Value(condition))) ||
            match(value, m_Select(m_Value(condition), m_CombineOr(m_One(), m_AllOnes()),
                                  m_CombineOr(m_One(), m_AllOnes())))) &&
           isa<ICmpInst>(condition);
  };
  const bool is_choice = isa<SelectInst>(instruction) && isa<ICmpInst>(instruction.getOperand(0)) &&
                         any_of(instruction.operands(), IsaPred<Constant>);
  const bool is_sum =
      instruction.getOpcode() == Instruction::Add || instruction.getOpcode() == Instruction::Sub;
  if (!is_choice && !is_sum) return;
  for (Use& operand : instruction.operands()) {
    if (is_sign(operand)) hide(operand);
  }
}

/// It keeps only 32 bits of a 64-bit clamp or saturating sum, and miscomputes what follows a
/// 64-bit division.
void hide_long_idioms(Instruction& instruction) {
  if (!instruction.getType()->isIntegerTy(64)) return;
  if (instruction.isIntDivRem()) hide_result(instruction);
  if (!isa<SelectInst>(instruction)) return;
  for (Use& choice : drop_begin(instruction.operands())) {
    if (isa<ConstantInt>(choice)) hide(choice);
  }
}

/// If only the low bits of a conversion are used, it converts to that width, and so saturates. It
/// cannot see past a shift which bits are used.
void hide_conversion_width(Instruction& instruction) {
  if (isa<FPToUIInst, FPToSIInst>(instruction) &&
      (instruction.getType()->isIntegerTy(64) || any_of(instruction.users(), IsaPred<TruncInst>))) {
    hide_result(instruction, Zero::result, Instruction::LShr);
  }
}

/// It shifts zeros into a negative `char` or `short`, if only some bits of the result are used,
/// and finds byte swaps where two lanes are packed.
void hide_narrow_shift(Instruction& instruction) {
  const unsigned bits = instruction.getType()->getIntegerBitWidth();
  if ((instruction.getOpcode() == Instruction::AShr && bits < 32) ||
      (bits == 16 && match(&instruction, m_Shl(m_Value(), m_SpecificInt(8))))) {
    hide_result(instruction);
  }
}

/// It finds the swap of two bytes in 32-bit shifts too, and then leaves the result unwritten.
void hide_byte_swap(Instruction& instruction) {
  Instruction* up = nullptr;
  const auto eight = m_SpecificInt(8);
  if (instruction.getType()->isIntegerTy(32) &&
      match(&instruction, m_c_Or(m_CombineAnd(m_Shl(m_Value(), eight), m_Instruction(up)),
                                 m_LShr(m_Value(), eight)))) {
    hide_result(*up);
  }
}

/// It keeps a small array in registers if it knows the stride of the indices, and then loses words
/// that it has joined with their neighbours.
void hide_private_stride(Instruction& access) {
  const std::optional<Place> place = place_of(access);
  if (!place || place->storage != Place::Storage::private_array) return;
  Use& position = access.getOperandUse(0);
  if (isa<Constant>(position)) return;
  Builder builder(&access);
  position = builder.CreateAdd(position, opaque(builder, position->getType(), Zero::operand));
}

/// It is not asked to keep the zeros and NaNs of halves, so it may fold `x * 0` and `x + 0`.
void hide_zero_halves(Instruction& instruction) {
  const std::optional<Op> op = operation_of(instruction);
  if (op < Op::pair_add || op > Op::pair_max) return;
  for (Use& operand : value_operands(instruction)) {
    const auto* pair = dyn_cast<ConstantInt>(operand);
    if (pair == nullptr) continue;
    const std::uint64_t bits = pair->getZExtValue();
    if ((bits & 0x7fff) == 0 || (bits & 0x7fff0000) == 0) hide(operand);
  }
}

bool is_idiom(const IntrinsicInst& call) {
  return isa<MinMaxIntrinsic, SaturatingInst>(call) ||
         is_contained({Intrinsic::abs, Intrinsic::bswap, Intrinsic::bitreverse, Intrinsic::fshl,
                       Intrinsic::fshr, Intrinsic::ctpop, Intrinsic::ctlz, Intrinsic::cttz},
                      call.getIntrinsicID());
}

bool is_used_in_arithmetic(const Value& value) {
  return any_of(value.users(), [](const User* user) {
    if (isa<ZExtInst, SExtInst, FreezeInst>(user)) return is_used_in_arithmetic(*user);
    return !isa<CallInst, UIToFPInst, SIToFPInst>(user);
  });
}

bool comes_from_arithmetic(const Value* value) {
  if (isa<TruncInst, FreezeInst>(value)) {
    return comes_from_arithmetic(cast<Instruction>(value)->getOperand(0));
  }
  return !isa<Constant, CallInst, FPToUIInst, FPToSIInst>(value);
}

/// Arithmetic next to an access of 8 or 16 bits is narrowed to match, and idioms then found in it.
void hide_narrow_access(Instruction& access) {
  const std::optional<Place> place = place_of(access);
  if (!place || place->unit >= 4) return;
  if (operation_of(access) == Op::load && is_used_in_arithmetic(access))
    hide_result(access, Zero::loaded);
  if (operation_of(access) == Op::store && comes_from_arithmetic(access.getOperand(1))) {
    hide(access.getOperandUse(1), Zero::stored);
  }
}

}  // namespace

// It does these in 8 or 16 bits if it can, and then forgets their width.
void hide_intrinsics(Program& program) {
  if (Device(program.request).driver != Driver::nvidia) return;
  for (IntrinsicInst* call : all<IntrinsicInst>(program.module)) {
    const Type* type = call->getType();
    if (!type->isIntegerTy() || type->getIntegerBitWidth() >= 32 || !is_idiom(*call)) continue;
    hide(call->getArgOperandUse(0));
    hide_result(*call);
  }
}

void hide_idioms(Program& program) {
  if (Device(program.request).driver != Driver::nvidia) return;
  for (Instruction* instruction : all(program.module)) {
    hide_narrow_access(*instruction);
    hide_private_stride(*instruction);
    if (!instruction->getType()->isIntegerTy()) continue;
    hide_one_bit_factors(*instruction);
    hide_three_way_comparison(*instruction);
    hide_long_idioms(*instruction);
    hide_conversion_width(*instruction);
    hide_narrow_shift(*instruction);
    hide_byte_swap(*instruction);
    hide_zero_halves(*instruction);
  }
}

}  // namespace kiln::clc::vulkan
