#include "targets/vulkan/ir.hpp"
#include "targets/vulkan/legalise/passes.hpp"

#include <llvm/Support/DivisionByConstantInfo.h>

// NVIDIA's driver multiplies by a reciprocal only in 32 bits, and calls its whole routine to divide
// an ID or a 64-bit state by a constant. LLVM's PTX writer does what this pass does.
namespace kiln::clc::vulkan {

using namespace llvm;

namespace {

Value* unsigned_quotient(Builder& builder, Value* dividend, const APInt& divisor) {
  if (divisor.isPowerOf2()) return builder.CreateLShr(dividend, divisor.logBase2());
  const auto reciprocal = UnsignedDivisionByConstantInfo::get(divisor);
  Value* quotient = call_primitive(
      builder, "__kiln_mul_hi", dividend->getType(),
      {builder.CreateLShr(dividend, reciprocal.PreShift), builder.getInt(reciprocal.Magic)});
  if (reciprocal.IsAdd) {  // It has 65 bits.
    Value* rest = builder.CreateLShr(builder.CreateSub(dividend, quotient), 1);
    quotient = builder.CreateAdd(rest, quotient);
  }
  return builder.CreateLShr(quotient, reciprocal.PostShift);
}

Value* signed_quotient(Builder& builder, Value* dividend, const APInt& divisor) {
  Value* sign = builder.CreateAShr(dividend, 63);
  const auto with_sign = [&](Value* x) {
    return builder.CreateSub(builder.CreateXor(x, sign), sign);
  };
  Value* quotient = with_sign(unsigned_quotient(builder, with_sign(dividend), divisor.abs()));
  return divisor.isNegative() ? builder.CreateNeg(quotient) : quotient;
}

}  // namespace

void divide_by_constants(Program& program) {
  for (auto* division : all<BinaryOperator>(program.module)) {
    if (!division->isIntDivRem() || !division->getType()->isIntegerTy(64)) continue;
    auto* divisor = dyn_cast<ConstantInt>(division->getOperand(1));
    if (divisor == nullptr || divisor->isZero()) continue;
    Builder builder(division);
    Value* dividend = division->getOperand(0);
    const unsigned opcode = division->getOpcode();
    Value* result = opcode == Instruction::SDiv || opcode == Instruction::SRem
                        ? signed_quotient(builder, dividend, divisor->getValue())
                        : unsigned_quotient(builder, dividend, divisor->getValue());
    if (opcode == Instruction::URem || opcode == Instruction::SRem) {
      result = builder.CreateSub(dividend, builder.CreateMul(result, divisor));
    }
    replace_and_erase(*division, *result);
  }
}

}  // namespace kiln::clc::vulkan
