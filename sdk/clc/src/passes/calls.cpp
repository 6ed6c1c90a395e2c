#include "passes/calls.hpp"

#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/Local.h>

namespace kiln::clc {
namespace {

void add_after_callees(llvm::Function& function, llvm::DenseSet<llvm::Function*>& seen,
                       std::vector<llvm::Function*>& order) {
  if (!seen.insert(&function).second) return;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    if (llvm::Function* callee = defined_callee(instruction)) {
      add_after_callees(*callee, seen, order);
    }
  }
  order.push_back(&function);
}

}  // namespace

llvm::Function* defined_callee(llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  llvm::Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
  return callee != nullptr && !callee->isDeclaration() ? callee : nullptr;
}

std::vector<llvm::Function*> defined_functions(llvm::Module& module) {
  std::vector<llvm::Function*> functions;
  for (llvm::Function& function : module) {
    if (!function.isDeclaration()) functions.push_back(&function);
  }
  return functions;
}

std::vector<llvm::Function*> callees_first(llvm::ArrayRef<llvm::Function*> roots) {
  llvm::DenseSet<llvm::Function*> seen;
  std::vector<llvm::Function*> order;
  for (llvm::Function* root : roots) add_after_callees(*root, seen, order);
  return order;
}

llvm::Function* move_to_type(llvm::Function& function, llvm::FunctionType& type) {
  auto* moved = llvm::Function::Create(&type, function.getLinkage(), "", function.getParent());
  moved->takeName(&function);
  moved->copyAttributesFrom(&function);
  moved->copyMetadata(&function, 0);
  moved->splice(moved->end(), &function);
  for (auto [old, now] : llvm::zip(function.args(), moved->args())) old.replaceAllUsesWith(&now);
  return moved;
}

llvm::CallInst* call_instead(llvm::CallInst& call, llvm::Function& function,
                             llvm::ArrayRef<llvm::Value*> arguments) {
  llvm::CallInst* instead = llvm::IRBuilder<>(&call).CreateCall(&function, arguments);
  instead->setAttributes(call.getAttributes());
  instead->setCallingConv(call.getCallingConv());
  return instead;
}

llvm::CallInst* call_primitive(llvm::IRBuilder<>& builder, llvm::StringRef name, llvm::Type* result,
                               llvm::ArrayRef<llvm::Value*> arguments) {
  llvm::SmallVector<llvm::Type*> types;
  for (const llvm::Value* argument : arguments) types.push_back(argument->getType());
  llvm::FunctionCallee callee = builder.GetInsertBlock()->getModule()->getOrInsertFunction(
      name, llvm::FunctionType::get(result, types, false));
  auto& function = *llvm::cast<llvm::Function>(callee.getCallee());
  function.addFnAttr(late_primitive_attribute);
  function.setDoesNotThrow();
  return builder.CreateCall(callee, arguments);
}

std::vector<llvm::AllocaInst*> demote_undominated(llvm::Function& function) {
  const llvm::DominatorTree dominators(function);
  std::vector<llvm::AllocaInst*> variables;
  for (llvm::Instruction* value : all_of_kind<llvm::Instruction>(function)) {
    const auto is_reached = [&](const llvm::Use& use) { return dominators.dominates(value, use); };
    if (!llvm::all_of(value->uses(), is_reached))
      variables.push_back(llvm::DemoteRegToStack(*value));
  }
  return variables;
}

}  // namespace kiln::clc
