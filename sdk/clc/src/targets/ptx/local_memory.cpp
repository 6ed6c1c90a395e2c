#include "passes/calls.hpp"
#include "targets/ptx/passes.hpp"

#include <kiln/backend/opencl_c.hpp>

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Operator.h>
#include <llvm/IR/ReplaceConstant.h>

namespace kiln::clc::ptx {
namespace {

/// Whether the type's size or layout changes with the width of the pointers that are shortened.
bool holds_short_pointer(const llvm::Type* type) {
  if (type->isPointerTy()) return type->getPointerAddressSpace() > global_space;
  return llvm::any_of(type->subtypes(), holds_short_pointer);
}

bool depends_on_pointer_width(const llvm::Instruction& instruction) {
  if (const auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction)) {
    return holds_short_pointer(variable->getAllocatedType());
  }
  if (const auto* address = llvm::dyn_cast<llvm::GetElementPtrInst>(&instruction)) {
    return holds_short_pointer(address->getSourceElementType());
  }
  if (const auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction)) {
    return holds_short_pointer(store->getValueOperand()->getType());
  }
  if (const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
      call && call->isInlineAsm()) {
    return holds_short_pointer(call->getFunctionType());
  }
  return llvm::isa<llvm::LoadInst>(instruction) && holds_short_pointer(instruction.getType());
}

bool is_used_in(const llvm::Value& value, const llvm::Function& function) {
  return llvm::any_of(value.users(), [&](const llvm::User* user) {
    const auto* instruction = llvm::dyn_cast<llvm::Instruction>(user);
    return instruction != nullptr ? instruction->getFunction() == &function
                                  : is_used_in(*user, function);
  });
}

void move_to_dynamic_memory(llvm::GlobalVariable& array, std::uint64_t offset,
                            llvm::Function& kernel) {
  llvm::GlobalVariable& memory = dynamic_shared_memory(*kernel.getParent());
  memory.setAlignment(std::max(memory.getAlign().valueOrOne(), array.getAlign().valueOrOne()));
  llvm::convertUsersOfConstantsToInstructions({&array}, &kernel);
  llvm::IRBuilder<> builder(kernel.getContext());
  llvm::Value* place = builder.CreateConstGEP1_64(builder.getInt8Ty(), &memory, offset);
  array.replaceUsesWithIf(place, [&](const llvm::Use& use) {
    const auto* instruction = llvm::dyn_cast<llvm::Instruction>(use.getUser());
    return instruction != nullptr && instruction->getFunction() == &kernel;
  });
}

}  // namespace

llvm::GlobalVariable& dynamic_shared_memory(llvm::Module& module) {
  constexpr llvm::StringLiteral name = "__kiln_shared";
  if (llvm::GlobalVariable* memory = module.getNamedGlobal(name)) return *memory;
  auto* memory = new llvm::GlobalVariable(
      module, llvm::ArrayType::get(llvm::Type::getInt8Ty(module.getContext()), 0), false,
      llvm::GlobalValue::ExternalLinkage, nullptr, name, nullptr, llvm::GlobalValue::NotThreadLocal,
      local_space);
  memory->setAlignment(llvm::Align(backend::local_alignment));
  return *memory;
}

void shorten_pointers(Program& program) {
  llvm::Module& module = program.module;
  for (llvm::GlobalVariable& variable : module.globals()) {
    if (holds_short_pointer(variable.getValueType())) return;
  }
  for (llvm::Function& function : module) {
    if (llvm::any_of(llvm::instructions(function), depends_on_pointer_width)) return;
  }
  module.setDataLayout("e-p3:32:32-p4:32:32-p5:32:32-" + module.getDataLayoutStr().substr(2));
}

void place_local_arrays(Program& program) {
  const llvm::DataLayout& layout = program.module.getDataLayout();
  for (backend::KernelInfo& kernel : program.binary.kernels) {
    llvm::Function& function = program.function(kernel);
    std::vector<std::pair<llvm::GlobalVariable*, std::uint64_t>> arrays;
    for (llvm::GlobalVariable& array : program.module.globals()) {
      if (array.getAddressSpace() != local_space || array.isDeclaration()) continue;
      if (!is_used_in(array, function)) continue;
      const std::uint64_t offset =
          llvm::alignTo(kernel.local_memory, array.getAlign().valueOrOne());
      arrays.emplace_back(&array, offset);
      kernel.local_memory = offset + layout.getTypeAllocSize(array.getValueType());
    }
    if (kernel.local_memory <= backend::ptx_static_local_limit) continue;
    for (const auto& [array, offset] : arrays) move_to_dynamic_memory(*array, offset, function);
  }
  run_llvm(program, "globaldce");
}

}  // namespace kiln::clc::ptx
