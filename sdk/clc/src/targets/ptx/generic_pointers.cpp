#include "passes/calls.hpp"
#include "targets/ptx/passes.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/Operator.h>

#include <optional>

namespace kiln::clc::ptx {
namespace {

std::optional<unsigned> known_space(const llvm::Value& pointer) {
  llvm::SmallVector<const llvm::Value*> objects;
  llvm::getUnderlyingObjects(&pointer, objects);
  std::optional<unsigned> known;
  for (const llvm::Value* object : objects) {
    const unsigned space = object->getType()->getPointerAddressSpace();
    const bool is_generic = space == private_space && !llvm::isa<llvm::AllocaInst>(object);
    if (is_generic || space != known.value_or(space)) return std::nullopt;
    known = space;
  }
  return known;
}

bool crosses_spaces(const llvm::Value& value) {
  const auto* cast = llvm::dyn_cast<llvm::AddrSpaceCastOperator>(&value);
  return cast != nullptr && cast->getSrcAddressSpace() != private_space &&
         cast->getDestAddressSpace() != private_space;
}

llvm::Value* without_crossings(llvm::Value* value) {
  if (crosses_spaces(*value)) return llvm::Constant::getNullValue(value->getType());
  auto* expression = llvm::dyn_cast<llvm::ConstantExpr>(value);
  if (expression == nullptr) return value;
  llvm::SmallVector<llvm::Constant*> operands;
  for (llvm::Value* operand : expression->operands()) {
    operands.push_back(llvm::cast<llvm::Constant>(without_crossings(operand)));
  }
  return expression->getWithOperands(operands);
}

bool may_be_null(const llvm::Value& local) {
  llvm::SmallVector<const llvm::Value*> objects;
  llvm::getUnderlyingObjects(&local, objects);
  return !llvm::all_of(objects, llvm::IsaPred<llvm::GlobalVariable>);
}

bool needs_an_object(const llvm::Use& pointer) {
  const llvm::User* user = pointer.getUser();
  if (llvm::isa<llvm::StoreInst>(user)) return pointer.getOperandNo() == 1;
  return pointer.getOperandNo() == 0 &&
         llvm::isa<llvm::LoadInst, llvm::GetElementPtrInst, llvm::AtomicRMWInst,
                   llvm::AtomicCmpXchgInst>(user);
}

}  // namespace

void answer_space_tests(Program& program) {
  for (llvm::Function& function : program.module) {
    for (const auto& [name, wanted] : {std::pair{"llvm.nvvm.isspacep.global", global_space},
                                       {"llvm.nvvm.isspacep.shared", local_space}}) {
      for (llvm::CallInst* test : calls_to(name, function)) {
        if (const std::optional<unsigned> space = known_space(*test->getArgOperand(0))) {
          replace_and_erase(*test, *llvm::ConstantInt::getBool(test->getType(), *space == wanted));
        }
      }
    }
  }
}

// A null local pointer is the generic one, converted; converting it back need not give zero. From
// sm_80 on, the start of shared memory is reserved, so no array can be taken for it.
void keep_null_pointers(Program& program) {
  if (program.request.features.number("sm", 70) < 80) return;
  for (llvm::Function& function : program.module) {
    for (auto* cast : all_of_kind<llvm::AddrSpaceCastInst>(function)) {
      llvm::Value* local = cast->getPointerOperand();
      if (cast->getSrcAddressSpace() != local_space || !may_be_null(*local) ||
          llvm::all_of(cast->uses(), needs_an_object)) {
        continue;
      }
      llvm::IRBuilder<> builder(cast->getNextNode());
      llvm::Constant* null = llvm::Constant::getNullValue(cast->getType());
      llvm::Value* is_null =
          builder.CreateICmpEQ(local, builder.CreateAddrSpaceCast(null, local->getType()));
      // LLVM takes the round trip to be exact, and would drop a choice of a zero that it can see.
      llvm::CallInst* zero = builder.CreateCall(llvm::InlineAsm::get(
          llvm::FunctionType::get(cast->getType(), false), "mov.b64 $0, 0;", "=l", false));
      llvm::Value* kept = builder.CreateSelect(is_null, zero, cast);
      cast->replaceUsesWithIf(kept, [&](const llvm::Use& use) {
        return use.getUser() != kept && !needs_an_object(use);
      });
    }
  }
}

// The optimiser joins a cast to the generic space with one from it, and the PTX writer stops at the
// result. It lies where a test of the space has failed, as in `to_global`.
void remove_crossing_casts(Program& program) {
  for (llvm::Function& function : program.module) {
    for (auto* instruction : all_of_kind<llvm::Instruction>(function)) {
      if (crosses_spaces(*instruction)) {
        replace_and_erase(*instruction, *without_crossings(instruction));
        continue;
      }
      for (llvm::Use& operand : instruction->operands()) {
        llvm::Value* plain = without_crossings(operand);
        if (plain != operand) operand = plain;
      }
    }
  }
}

// LLVM's PTX writer can take two casts of one generic pointer to different spaces for the same.
void keep_casts_apart(Program& program) {
  for (llvm::Function& function : program.module) {
    for (auto* cast : all_of_kind<llvm::AddrSpaceCastInst>(function)) {
      if (cast->getDestAddressSpace() != global_space) continue;
      auto* type = llvm::FunctionType::get(cast->getDestTy(), cast->getSrcTy(), false);
      llvm::InlineAsm* convert =
          llvm::InlineAsm::get(type, "cvta.to.global.u64 $0, $1;", "=l,l", false);
      replace_and_erase(*cast,
                        *llvm::IRBuilder<>(cast).CreateCall(convert, cast->getPointerOperand()));
    }
  }
}

}  // namespace kiln::clc::ptx
