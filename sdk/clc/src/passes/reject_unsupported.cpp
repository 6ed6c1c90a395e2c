#include "passes/calls.hpp"
#include "passes/passes.hpp"

#include <llvm/ADT/DenseMap.h>
#include <llvm/Demangle/Demangle.h>

namespace kiln::clc {
namespace {

class SupportChecker {
 public:
  explicit SupportChecker(const Target& target) : target_(target) {}

  void check(llvm::Function& function) {
    if (!in_progress_.try_emplace(&function, true).second) return;
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      if (auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction)) check_call(*call);
      if (llvm::isa<llvm::IndirectBrInst>(instruction)) refuse(instruction, "a computed goto is");
    }
    in_progress_[&function] = false;
  }

 private:
  void check_call(llvm::CallBase& call) {
    if (call.isInlineAsm()) {
      if (!target_.has_assembly) refuse(call, "inline assembly is");
      return;
    }
    llvm::Function* callee = call.getCalledFunction();
    if (callee == nullptr) refuse(call, "a call through a pointer is");
    const llvm::StringRef name = callee->getName();
    if (name == "printf" && !target_.has_printf) refuse(call, "printf is");
    if (name == "__translate_sampler_initializer" || name.contains("ocl_image")) {
      refuse(call, "images and samplers are");
    }
    if (in_progress_.lookup(callee)) {
      fail_at(call, "this call to '" + llvm::demangle(name) +
                        "' is recursive, which OpenCL C does not allow; use a loop");
    }
    check(*callee);
  }

  [[noreturn]] void refuse(const llvm::Instruction& where, const std::string& what) const {
    fail_at(where, what + " not supported on " + std::string(target_.name));
  }

  const Target& target_;
  llvm::DenseMap<const llvm::Function*, bool> in_progress_;
};

const llvm::Instruction* find_use(const llvm::Value& value) {
  for (const llvm::User* user : value.users()) {
    if (const auto* instruction = llvm::dyn_cast<llvm::Instruction>(user)) return instruction;
    if (const llvm::Instruction* instruction = find_use(*user)) return instruction;
  }
  return nullptr;
}

}  // namespace

void reject_unsupported(Program& program) {
  SupportChecker checker(program.target);
  for (const backend::KernelInfo& kernel : program.binary.kernels) {
    checker.check(program.function(kernel));
  }
  for (const llvm::GlobalVariable& variable : program.module.globals()) {
    const llvm::Instruction* use = variable.isDeclaration() ? find_use(variable) : nullptr;
    if (use != nullptr) {
      fail_at(*use, "'" + variable.getName().str() + "' is declared but never defined");
    }
  }
}

}  // namespace kiln::clc
