#include "targets/vulkan/ir.hpp"
#include "targets/vulkan/legalise/passes.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/CFG.h>

namespace kiln::clc::vulkan {

using namespace llvm;

namespace {

/// 32 bits each, lowest first. Bits above the integer's width are zero.
using Limbs = SmallVector<Value*, 4>;

bool is_wide(const Value* value) {
  return value->getType()->isIntegerTy() && value->getType()->getIntegerBitWidth() > 64;
}

unsigned limb_count(const Type* type) { return divideCeil(type->getIntegerBitWidth(), 32); }

class WideIntegers {
 public:
  explicit WideIntegers(Function& kernel) : kernel_(kernel), builder_(kernel.getContext()) {}

  void split() {
    std::vector<Instruction*> wide;
    for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&kernel_)) {
      for (Instruction& instruction : *block) {
        if (is_wide(&instruction) || any_of(instruction.operands(), is_wide)) {
          wide.push_back(&instruction);
        }
      }
    }
    for (Instruction* instruction : wide) {
      builder_.SetInsertPoint(instruction);
      if (is_wide(instruction)) {
        const Limbs limbs = compute(*instruction);
        limbs_[instruction] =
            isa<PHINode>(instruction) ? limbs : trim(limbs, instruction->getType());
      } else {
        instruction->replaceAllUsesWith(narrow_result(*instruction));
      }
    }
    for (Instruction* instruction : wide) {
      if (auto* phi = dyn_cast<PHINode>(instruction)) connect(*phi);
    }
    erase(wide);
  }

 private:
  Limbs get(Value* value) {
    if (const auto known = limbs_.find(value); known != limbs_.end()) return known->second;
    Limbs limbs(limb_count(value->getType()), builder_.getInt32(0));
    if (is_wide(value) && !isa<ConstantInt>(value)) return limbs;
    for (unsigned i = 0; i < limbs.size(); ++i) {
      limbs[i] =
          builder_.CreateZExtOrTrunc(builder_.CreateLShr(value, 32 * i), builder_.getInt32Ty());
    }
    return limbs;
  }

  Limbs trim(Limbs limbs, const Type* type) {
    limbs.resize(limb_count(type), builder_.getInt32(0));
    const unsigned top_bits = type->getIntegerBitWidth() % 32;
    if (top_bits != 0) limbs.back() = builder_.CreateAnd(limbs.back(), (1U << top_bits) - 1);
    return limbs;
  }

  /// The limbs of `value` as a signed number, and one more that holds only its sign.
  Limbs get_signed(Value* value) {
    Limbs limbs = get(value);
    const unsigned spare = 32 * limbs.size() - value->getType()->getIntegerBitWidth();
    limbs.back() = builder_.CreateAShr(builder_.CreateShl(limbs.back(), spare), spare);
    limbs.push_back(builder_.CreateAShr(limbs.back(), 31));
    return limbs;
  }

  Value* widen(Value* limb) { return builder_.CreateZExt(limb, builder_.getInt64Ty()); }

  /// Adds `b * factor`, moved up by `first` limbs, to `sum`.
  void accumulate(Limbs& sum, const Limbs& b, Value* factor, unsigned first) {
    Value* carry = builder_.getInt64(0);
    for (unsigned i = first; i < sum.size(); ++i) {
      Value* product = builder_.CreateMul(widen(b[i - first]), widen(factor));
      Value* total = builder_.CreateAdd(builder_.CreateAdd(product, widen(sum[i])), carry);
      sum[i] = builder_.CreateTrunc(total, builder_.getInt32Ty());
      carry = builder_.CreateLShr(total, 32);
    }
  }

  Limbs invert(Limbs limbs) {
    for (Value*& limb : limbs) limb = builder_.CreateNot(limb);
    return limbs;
  }

  Limbs choose(Value* condition, Limbs a, const Limbs& b) {
    for (unsigned i = 0; i < a.size(); ++i) a[i] = builder_.CreateSelect(condition, a[i], b[i]);
    return a;
  }

  /// Moves bits down by `distance`, or up if that is negative. `fill` comes in at either end.
  Limbs move_bits(const Limbs& limbs, int distance, Value* fill) {
    const auto at = [&](int i) { return i >= 0 && i < std::ssize(limbs) ? limbs[i] : fill; };
    const int bits = distance & 31;
    Limbs result;
    for (int i = distance >> 5; result.size() < limbs.size(); ++i) {
      Value* limb = builder_.CreateLShr(at(i), bits);
      if (bits != 0) limb = builder_.CreateOr(limb, builder_.CreateShl(at(i + 1), 32 - bits));
      result.push_back(limb);
    }
    return result;
  }

  Limbs shift(Instruction& instruction) {
    const bool is_signed = instruction.getOpcode() == Instruction::AShr;
    Limbs limbs =
        is_signed ? get_signed(instruction.getOperand(0)) : get(instruction.getOperand(0));
    Value* fill = is_signed ? limbs.back() : builder_.getInt32(0);
    const int direction = instruction.getOpcode() == Instruction::Shl ? -1 : 1;
    Value* count = get(instruction.getOperand(1)).front();
    if (const auto* known = dyn_cast<ConstantInt>(count)) {
      return move_bits(limbs, direction * static_cast<int>(known->getZExtValue()), fill);
    }
    for (int step = 1; step < static_cast<int>(32 * limbs.size()); step *= 2) {
      Value* taken = builder_.CreateIsNotNull(builder_.CreateAnd(count, step));
      limbs = choose(taken, move_bits(limbs, direction * step, fill), limbs);
    }
    return limbs;
  }

  Limbs arithmetic(BinaryOperator& operation) {
    Limbs a = get(operation.getOperand(0));
    const Limbs b = get(operation.getOperand(1));
    switch (operation.getOpcode()) {
      case Instruction::Add:
        accumulate(a, b, builder_.getInt32(1), 0);
        return a;
      case Instruction::Sub:  // a - b is ~(~a + b).
        a = invert(a);
        accumulate(a, b, builder_.getInt32(1), 0);
        return invert(a);
      case Instruction::Mul: {
        Limbs product(a.size(), builder_.getInt32(0));
        for (unsigned i = 0; i < a.size(); ++i) accumulate(product, b, a[i], i);
        return product;
      }
      default:
        if (!operation.isBitwiseLogicOp()) reject(operation);
        for (unsigned i = 0; i < a.size(); ++i) {
          a[i] = builder_.CreateBinOp(operation.getOpcode(), a[i], b[i]);
        }
        return a;
    }
  }

  Limbs compute(Instruction& instruction) {
    if (instruction.isShift()) return shift(instruction);
    if (auto* operation = dyn_cast<BinaryOperator>(&instruction)) return arithmetic(*operation);
    if (isa<ZExtInst, TruncInst, FreezeInst>(instruction)) return get(instruction.getOperand(0));
    if (isa<SelectInst>(instruction)) {
      const Limbs if_true = get(instruction.getOperand(1));
      return choose(instruction.getOperand(0), if_true, get(instruction.getOperand(2)));
    }
    Limbs limbs;
    if (isa<SExtInst>(instruction)) {
      limbs = get_signed(instruction.getOperand(0));
      Value* sign = limbs.back();
      limbs.resize(limb_count(instruction.getType()), sign);
      return limbs;
    }
    if (!isa<PHINode>(instruction)) reject(instruction);
    while (limbs.size() < limb_count(instruction.getType())) {
      limbs.push_back(builder_.CreatePHI(builder_.getInt32Ty(), instruction.getNumOperands()));
    }
    return limbs;
  }

  Value* narrow_result(Instruction& instruction) {
    if (isa<TruncInst>(instruction)) {
      Bits bits(builder_);
      for (Value* limb : get(instruction.getOperand(0))) bits.append(limb);
      return bits.read(instruction.getType());
    }
    const auto* comparison = dyn_cast<ICmpInst>(&instruction);
    if (comparison == nullptr) reject(instruction);
    const auto limbs_of = [&](unsigned operand) {
      Value* value = instruction.getOperand(operand);
      return comparison->isSigned() ? get_signed(value) : get(value);
    };
    // The highest limb that differs decides.
    const Limbs a = limbs_of(0);
    const Limbs b = limbs_of(1);
    Value* result = builder_.getInt1(comparison->isTrueWhenEqual());
    for (unsigned i = 0; i < a.size(); ++i) {
      const CmpInst::Predicate predicate =
          i + 1 == a.size() ? comparison->getPredicate() : comparison->getUnsignedPredicate();
      Value* decided = builder_.CreateICmp(predicate, a[i], b[i]);
      result = builder_.CreateSelect(builder_.CreateICmpEQ(a[i], b[i]), result, decided);
    }
    return result;
  }

  void connect(PHINode& phi) {
    for (const auto [value, block] : zip(phi.incoming_values(), phi.blocks())) {
      const Limbs incoming = get(value);
      for (const auto [limb, source] : zip(limbs_[&phi], incoming)) {
        cast<PHINode>(limb)->addIncoming(source, block);
      }
    }
  }

  [[noreturn]] static void reject(const Instruction& instruction) {
    fail_at(instruction, std::string("'") + instruction.getOpcodeName() +
                             "' on integers of over 64 bits is not supported on Vulkan");
  }

  Function& kernel_;
  Builder builder_;
  DenseMap<Value*, Limbs> limbs_;
};

}  // namespace

void split_wide_integers(Program& program) {
  for (const backend::KernelInfo& kernel : program.binary.kernels) {
    WideIntegers(program.function(kernel)).split();
  }
}

}  // namespace kiln::clc::vulkan
