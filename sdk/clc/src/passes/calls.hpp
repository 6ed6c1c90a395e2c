#pragma once

#include <llvm/IR/Constants.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include <vector>

namespace kiln::clc {

/// Every instruction of that class, in a list that stays valid while the function is edited.
template <class Instruction>
std::vector<Instruction*> all_of_kind(llvm::Function& function) {
  std::vector<Instruction*> found;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    if (auto* match = llvm::dyn_cast<Instruction>(&instruction)) found.push_back(match);
  }
  return found;
}

/// The calls that `function` makes to the function of that name.
inline std::vector<llvm::CallInst*> calls_to(llvm::StringRef name, llvm::Function& function) {
  std::vector<llvm::CallInst*> calls;
  llvm::Function* callee = function.getParent()->getFunction(name);
  if (callee == nullptr) return calls;
  for (llvm::User* user : callee->users()) {
    auto* call = llvm::dyn_cast<llvm::CallInst>(user);
    if (call != nullptr && call->getFunction() == &function) calls.push_back(call);
  }
  return calls;
}

/// The name of the function that the instruction calls; otherwise empty.
inline llvm::StringRef callee_name(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  return call != nullptr ? call->getCalledOperand()->getName() : "";
}

inline llvm::Intrinsic::ID intrinsic_of(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  return call != nullptr ? call->getIntrinsicID() : llvm::Intrinsic::not_intrinsic;
}

/// The operands, less the function that a call calls.
inline llvm::iterator_range<llvm::Use*> value_operands(llvm::Instruction& instruction) {
  auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  return call != nullptr ? call->args() : instruction.operands();
}

/// The function that the instruction calls, if the module has its body; otherwise null.
llvm::Function* defined_callee(llvm::Instruction& instruction);
/// The kernels, and the functions that are still called.
std::vector<llvm::Function*> defined_functions(llvm::Module& module);
/// `roots` and the defined functions that they reach, each after those that it calls.
std::vector<llvm::Function*> callees_first(llvm::ArrayRef<llvm::Function*> roots);

/// Moves a function's name and body to a new one, whose parameters start with the same.
llvm::Function* move_to_type(llvm::Function& function, llvm::FunctionType& type);
/// Puts before `call` a like call of that new function.
llvm::CallInst* call_instead(llvm::CallInst& call, llvm::Function& function,
                             llvm::ArrayRef<llvm::Value*> arguments);

/// Puts in variables the values that new jumps have parted from their uses, and returns those.
std::vector<llvm::AllocaInst*> demote_undominated(llvm::Function& function);

/// Marks a function that `call_primitive` declared.
inline constexpr const char* late_primitive_attribute = "kiln-late";
/// Calls a function that `link_late_primitives` will bring from a library, or a target lower.
llvm::CallInst* call_primitive(llvm::IRBuilder<>& builder, llvm::StringRef name, llvm::Type* result,
                               llvm::ArrayRef<llvm::Value*> arguments);

/// The constant argument of a call to a work-item primitive.
inline unsigned axis_of(const llvm::CallInst& call) {
  return llvm::cast<llvm::ConstantInt>(call.getArgOperand(0))->getZExtValue();
}

inline void replace_and_erase(llvm::Instruction& old, llvm::Value& replacement) {
  old.replaceAllUsesWith(&replacement);
  old.eraseFromParent();
}

}  // namespace kiln::clc
