#include "passes/half_pairs.hpp"

#include "passes/calls.hpp"
#include "passes/fuse.hpp"
#include "passes/passes.hpp"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

namespace kiln::clc {
namespace {

constexpr std::uint32_t signs = 0x80008000;

struct PairForm {
  const char* function;
  unsigned opcode;
  llvm::Intrinsic::ID intrinsic = llvm::Intrinsic::not_intrinsic;
};

/// In the order of `PairOperation`.
constexpr auto pair_forms = std::to_array<PairForm>({
    {"__kiln_pair_add", llvm::Instruction::FAdd},
    {"__kiln_pair_subtract", llvm::Instruction::FSub},
    {"__kiln_pair_multiply", llvm::Instruction::FMul},
    {"__kiln_pair_fma", llvm::Instruction::Call, llvm::Intrinsic::fma},
    {"__kiln_pair_mad", llvm::Instruction::Call, llvm::Intrinsic::fmuladd},
    {"__kiln_pair_min", llvm::Instruction::Call, llvm::Intrinsic::minnum},
    {"__kiln_pair_max", llvm::Instruction::Call, llvm::Intrinsic::maxnum},
});

std::optional<PairOperation> find_form(llvm::function_ref<bool(const PairForm&)> matches) {
  const auto* form = llvm::find_if(pair_forms, matches);
  if (form == pair_forms.end()) return std::nullopt;
  return static_cast<PairOperation>(form - pair_forms.begin());
}

/// How many pairs a value of that type is; zero if it is not pairs.
unsigned pairs_in(const llvm::Type* type) {
  const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
  const bool is_even = vector != nullptr && vector->getElementType()->isHalfTy() &&
                       vector->getNumElements() % 2 == 0;
  return is_even ? vector->getNumElements() / 2 : 0;
}

llvm::Type* words_type(const llvm::Type* pairs) {
  llvm::Type* word = llvm::Type::getInt32Ty(pairs->getContext());
  return pairs_in(pairs) == 1 ? word : llvm::FixedVectorType::get(word, pairs_in(pairs));
}

llvm::Value* as_words(llvm::IRBuilder<>& builder, llvm::Value* pairs) {
  return builder.CreateBitCast(pairs, words_type(pairs->getType()));
}

llvm::Value* compute_pairs(llvm::IRBuilder<>& builder, llvm::Instruction& instruction,
                           PairOperation operation) {
  llvm::Type* type = words_type(instruction.getType());
  llvm::Value* result = llvm::PoisonValue::get(type);
  for (unsigned pair = 0; pair < pairs_in(instruction.getType()); ++pair) {
    llvm::SmallVector<llvm::Value*> words;
    for (llvm::Value* operand : value_operands(instruction)) {
      operand = as_words(builder, operand);
      words.push_back(type->isVectorTy() ? builder.CreateExtractElement(operand, pair) : operand);
    }
    llvm::Value* word = call_on_pairs(builder, operation, words);
    result = type->isVectorTy() ? builder.CreateInsertElement(result, word, pair) : word;
  }
  return result;
}

llvm::Value* merge_pairs(llvm::IRBuilder<>& builder, llvm::PHINode& phi) {
  llvm::PHINode* words = builder.CreatePHI(words_type(phi.getType()), phi.getNumIncomingValues());
  for (const auto [value, block] : llvm::zip(phi.incoming_values(), phi.blocks())) {
    // A block that is listed twice must bring the same value.
    const int earlier = words->getBasicBlockIndex(block);
    builder.SetInsertPoint(block->getTerminator());
    words->addIncoming(earlier >= 0 ? words->getIncomingValue(earlier) : as_words(builder, value),
                       block);
  }
  builder.SetInsertPoint(phi.getParent()->getFirstInsertionPt());
  return words;
}

/// The instruction's result as words, or null if it is better taken apart.
llvm::Value* on_words(llvm::IRBuilder<>& builder, llvm::Instruction& instruction) {
  if (const std::optional<PairOperation> operation = as_pair_operation(instruction)) {
    return compute_pairs(builder, instruction, *operation);
  }
  if (auto* phi = llvm::dyn_cast<llvm::PHINode>(&instruction)) return merge_pairs(builder, *phi);
  const auto operand = [&](unsigned i) { return as_words(builder, instruction.getOperand(i)); };
  if (instruction.getOpcode() == llvm::Instruction::FNeg) {
    return builder.CreateXor(operand(0), signs);
  }
  if (intrinsic_of(instruction) == llvm::Intrinsic::fabs) {
    return builder.CreateAnd(operand(0), ~signs);
  }
  if (llvm::isa<llvm::SelectInst>(instruction) &&
      !instruction.getOperand(0)->getType()->isVectorTy()) {
    llvm::Value* if_true = operand(1);
    return builder.CreateSelect(instruction.getOperand(0), if_true, operand(2));
  }
  if (!llvm::isa<llvm::LoadInst>(instruction)) return nullptr;
  llvm::Instruction* load = builder.Insert(instruction.clone());
  load->mutateType(words_type(instruction.getType()));
  return load;
}

void pair_halves_in(llvm::Function& function) {
  for (auto* sum : all_of_kind<llvm::BinaryOperator>(function)) {
    if (pairs_in(sum->getType()) > 0) fuse_if_allowed(*sum);
  }
  for (auto* instruction : all_of_kind<llvm::Instruction>(function)) {
    llvm::IRBuilder<> builder(instruction);
    if (llvm::isa<llvm::StoreInst>(instruction)) {
      llvm::Use& stored = instruction->getOperandUse(0);
      if (pairs_in(stored->getType()) > 0) stored = as_words(builder, stored);
    } else if (pairs_in(instruction->getType()) > 0) {
      llvm::Value* words = on_words(builder, *instruction);
      if (words == nullptr) continue;
      replace_and_erase(*instruction, *builder.CreateBitCast(words, instruction->getType()));
    }
  }
}

/// Arithmetic takes a negated operand at no cost, if it is not spelt in bits.
llvm::Value* as_operand(llvm::IRBuilder<>& builder, llvm::Value* word, llvm::Type* pair) {
  if (llvm::Value* plain = negated_pair(word)) {
    return builder.CreateFNeg(as_operand(builder, plain, pair));
  }
  return builder.CreateBitCast(word, pair);
}

}  // namespace

llvm::Value* negated_pair(llvm::Value* word) {
  namespace match = llvm::PatternMatch;
  llvm::Value* plain = nullptr;
  const auto negation = match::m_Xor(match::m_Value(plain), match::m_SpecificInt(signs));
  return match::match(word, negation) ? plain : nullptr;
}

std::optional<PairOperation> as_pair_operation(const llvm::Instruction& instruction) {
  return find_form([&](const PairForm& form) {
    return form.opcode == instruction.getOpcode() && form.intrinsic == intrinsic_of(instruction);
  });
}

std::optional<PairOperation> called_pair_operation(const llvm::Instruction& instruction) {
  return find_form([&](const PairForm& form) { return callee_name(instruction) == form.function; });
}

llvm::Value* call_on_pairs(llvm::IRBuilder<>& builder, PairOperation operation,
                           llvm::ArrayRef<llvm::Value*> words) {
  llvm::CallInst* call =
      call_primitive(builder, pair_forms.at(static_cast<std::size_t>(operation)).function,
                     builder.getInt32Ty(), words);
  llvm::Function& function = *call->getCalledFunction();
  function.setDoesNotAccessMemory();
  function.setWillReturn();
  function.setSpeculatable();
  return call;
}

void pair_halves(Program& program) {
  const auto computes_pairs = [](const llvm::Instruction& instruction) {
    return pairs_in(instruction.getType()) > 0 && as_pair_operation(instruction);
  };
  bool changed = false;
  for (llvm::Function& function : program.module) {
    if (llvm::none_of(llvm::instructions(function), computes_pairs)) continue;
    pair_halves_in(function);
    changed = true;
  }
  if (changed) run_llvm(program, "function(instsimplify)");  // Casts there and back cancel.
}

void restore_pairs(Program& program) {
  for (llvm::Function& function : program.module) {
    for (auto* call : all_of_kind<llvm::CallInst>(function)) {
      const std::optional<PairOperation> operation = called_pair_operation(*call);
      if (!operation) continue;
      llvm::IRBuilder<> builder(call);
      llvm::Type* pair = llvm::FixedVectorType::get(builder.getHalfTy(), 2);
      llvm::SmallVector<llvm::Value*> pairs;
      for (llvm::Value* word : call->args()) pairs.push_back(as_operand(builder, word, pair));
      const PairForm& form = pair_forms.at(static_cast<std::size_t>(*operation));
      llvm::Value* result = form.opcode == llvm::Instruction::Call
                                ? builder.CreateIntrinsic(pair, form.intrinsic, pairs)
                                : builder.CreateNAryOp(form.opcode, pairs);
      replace_and_erase(*call, *builder.CreateBitCast(result, call->getType()));
    }
  }
}

}  // namespace kiln::clc
