#pragma once

#include <llvm/IR/Constants.h>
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

/// The constant argument of a call to a work-item primitive.
inline unsigned axis_of(const llvm::CallInst& call) {
  return llvm::cast<llvm::ConstantInt>(call.getArgOperand(0))->getZExtValue();
}

inline void replace_and_erase(llvm::Instruction& old, llvm::Value& replacement) {
  old.replaceAllUsesWith(&replacement);
  old.eraseFromParent();
}

}  // namespace kiln::clc
