#include "passes/passes.hpp"
#include "targets/vulkan/ir.hpp"
#include "targets/vulkan/legalise/passes.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>

// Drivers inline a shader's functions whatever it asks, so a call is written as jumps: to the one
// copy of the body, and from its end back by the number of the place. Nothing recurses, so each
// function needs one set of variables and no stack.
namespace kiln::clc::vulkan {

using namespace llvm;

namespace {

void inline_call(CallInst& call) {
  InlineFunctionInfo info;
  const InlineResult result = InlineFunction(call, info, false, nullptr, /*InsertLifetime=*/false);
  if (!result.isSuccess()) {
    fail_at(call,
            std::string("this call is not supported on Vulkan: ") + result.getFailureReason());
  }
}

/// The parameters that are images. An image is a binding, which no variable can hold.
using Images = DenseSet<const Argument*>;

Images find_images(ArrayRef<Function*> callees_then_callers) {
  Images images;
  for (Function* function : callees_then_callers) {
    for (CallInst* call : all<CallInst>(*function)) {
      const Function* callee = defined_callee(*call);
      for (const Use& argument : call->args()) {
        const unsigned index = argument.getOperandNo();
        const bool is_image = callee != nullptr ? images.contains(callee->getArg(index))
                                                : index == 0 && is_image_primitive(*call);
        if (is_image && isa<Argument>(argument)) images.insert(cast<Argument>(argument));
      }
    }
  }
  return images;
}

/// The calls, in sets that pass the same images.
std::vector<std::vector<CallInst*>> split_by_images(std::vector<CallInst*> calls,
                                                    const Images& images) {
  std::vector<std::vector<CallInst*>> sets;
  while (!calls.empty()) {
    const CallInst& first = *calls.front();
    const auto rest = std::stable_partition(calls.begin(), calls.end(), [&](const CallInst* call) {
      return all_of(first.getCalledFunction()->args(), [&](const Argument& parameter) {
        const unsigned index = parameter.getArgNo();
        return !images.contains(&parameter) ||
               call->getArgOperand(index) == first.getArgOperand(index);
      });
    });
    sets.emplace_back(calls.begin(), rest);
    calls.erase(calls.begin(), rest);
  }
  return sets;
}

/// Makes calls of one function share a single call. A value that lives across one of them may no
/// longer dominate its uses.
CallInst& join_calls(ArrayRef<CallInst*> calls, const Images& images,
                     std::vector<AllocaInst*>& variables) {
  CallInst& first = *calls.front();
  Function& caller = *first.getFunction();
  const auto variable = [&](Type* type) {
    return variables.emplace_back(Builder(start_of(caller)).CreateAlloca(type));
  };
  Builder shared(BasicBlock::Create(caller.getContext(), "", &caller));
  shared.SetCurrentDebugLocation(first.getDebugLoc());

  SmallVector<std::pair<unsigned, AllocaInst*>> parameters;
  SmallVector<Value*> arguments(first.args());
  for (const Argument& parameter : first.getCalledFunction()->args()) {
    if (images.contains(&parameter)) continue;
    const auto [index, home] =
        parameters.emplace_back(parameter.getArgNo(), variable(parameter.getType()));
    arguments[index] = shared.CreateLoad(parameter.getType(), home);
  }
  CallInst* joined = shared.CreateCall(first.getCalledFunction(), arguments);
  AllocaInst* result = joined->getType()->isVoidTy() ? nullptr : variable(joined->getType());
  if (result != nullptr) shared.CreateStore(joined, result);
  AllocaInst* place = variable(shared.getInt32Ty());

  SmallVector<BasicBlock*> sequels;
  for (CallInst* call : calls) {
    BasicBlock* before = call->getParent();
    sequels.push_back(before->splitBasicBlock(call));
    before->getTerminator()->setSuccessor(0, joined->getParent());
    Builder builder(before->getTerminator());
    for (const auto& [index, home] : parameters) {
      builder.CreateStore(call->getArgOperand(index), home);
    }
    builder.CreateStore(builder.getInt32(sequels.size() - 1), place);
    builder.SetInsertPoint(call);
    replace(*call, result != nullptr ? builder.CreateLoad(call->getType(), result) : nullptr);
  }
  SwitchInst* back = shared.CreateSwitch(shared.CreateLoad(shared.getInt32Ty(), place), sequels[0]);
  for (unsigned i = 1; i < sequels.size(); ++i) back->addCase(shared.getInt32(i), sequels[i]);
  return *joined;
}

/// LLVM cannot tell which way back goes with which call, so it would give every variable of the
/// calls a copy at every jump. Beyond this many copies, they stay variables.
constexpr std::size_t most_copies_at_jumps = 4000;

void keep_as_variable(AllocaInst& variable) {
  for (User* access : variable.users()) {
    if (auto* load = dyn_cast<LoadInst>(access)) load->setVolatile(true);
    if (auto* store = dyn_cast<StoreInst>(access)) store->setVolatile(true);
  }
}

/// Gives the function one copy of each that it reaches, for each choice of images.
void absorb_callees(Function& function) {
  const std::vector<Function*> order = callees_first({&function});
  if (order.size() == 1) return;
  const Images images = find_images(order);
  std::vector<AllocaInst*> variables;
  std::size_t jumps = 0;
  for (const Function* callee : drop_begin(reverse(order))) {
    for (const auto& calls : split_by_images(calls_to(callee->getName(), function), images)) {
      if (calls.size() > 1) jumps += calls.size();
      inline_call(calls.size() == 1 ? *calls.front() : join_calls(calls, images, variables));
    }
  }
  removeUnreachableBlocks(function);
  append_range(variables, demote_undominated(function));
  if (variables.size() * jumps <= most_copies_at_jumps) return;
  for (AllocaInst* variable : variables) keep_as_variable(*variable);
}

bool holds_lock_attempt(const BasicBlock* block) {
  return any_of(*block,
                [](const Instruction& step) { return may_take_lock(step) || step.isVolatile(); });
}

/// The kernel's own calls that must share no jumps. Those would put a barrier in a loop, which
/// work-items might reach in different rounds; or take a critical section out of its lock's loop.
std::vector<CallInst*> calls_to_keep_apart(Function& kernel) {
  const bool waits = any_of(instructions(kernel),
                            [](const Instruction& step) { return waits_for_work_items(step); });
  const DominatorTree dominators(kernel);
  const LoopInfo loops(dominators);
  DenseSet<const BasicBlock*> in_lock_loops;
  for (const Loop* loop : loops) {
    if (any_of(loop->blocks(), holds_lock_attempt)) {
      in_lock_loops.insert(loop->block_begin(), loop->block_end());
    }
  }
  std::vector<CallInst*> calls = all<CallInst>(kernel);
  erase_if(calls, [&](CallInst* call) {
    return defined_callee(*call) == nullptr ||
           !(waits || in_lock_loops.contains(call->getParent()));
  });
  return calls;
}

}  // namespace

void absorb_calls(Program& program) {
  if (defined_functions(program.module).size() == program.binary.kernels.size()) return;
  DenseMap<Function*, Function*> whole;
  for (const backend::KernelInfo& info : program.binary.kernels) {
    Function& kernel = program.function(info);
    for (CallInst* call : calls_to_keep_apart(kernel)) {
      Function*& copy = whole[call->getCalledFunction()];
      if (copy == nullptr) {
        ValueToValueMapTy unused;
        copy = CloneFunction(call->getCalledFunction(), unused);
        absorb_callees(*copy);
      }
      call->setCalledFunction(copy);
      inline_call(*call);
    }
    absorb_callees(kernel);
  }
  run_llvm(program, "globaldce,function(sroa)");
}

}  // namespace kiln::clc::vulkan
