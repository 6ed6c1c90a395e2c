#include "passes/passes.hpp"
#include "targets/vulkan/device.hpp"
#include "targets/vulkan/legalise/passes.hpp"

#include <llvm/Transforms/Utils/BasicBlockUtils.h>

// Private arrays that a driver has no room for go to a pool in global memory, which the program's
// kernels share. A group waits for its places there when it starts: see lib/vulkan/pool.h.
namespace kiln::clc::vulkan {

using namespace llvm;

namespace {

/// What one word of the pool's map stands for, and the largest group.
constexpr std::uint64_t items_per_word = 1024;
constexpr std::uint64_t usual_pool_bytes = 256 << 20;
constexpr std::uint64_t most_bytes_per_item = 512 << 10;

struct Moved {
  Function* kernel;
  std::vector<std::pair<AllocaInst*, std::uint64_t>> offsets;
  std::uint64_t bytes = 0;
};

/// The largest variables of a kernel, until the rest fit.
Moved choose_variables(Function& kernel, std::uint64_t limit) {
  const auto size_of = [&](const AllocaInst* variable) -> std::uint64_t {
    return *variable->getAllocationSize(kernel.getDataLayout());
  };
  std::vector<AllocaInst*> variables = all<AllocaInst>(kernel);
  std::ranges::stable_sort(variables, std::greater(), size_of);
  std::uint64_t left = 0;
  for (const AllocaInst* variable : variables) left += size_of(variable);
  Moved moved{&kernel};
  for (AllocaInst* variable : variables) {
    if (left <= limit) break;
    const std::uint64_t offset = alignTo(moved.bytes, variable->getAlign());
    moved.offsets.emplace_back(variable, offset);
    moved.bytes = offset + size_of(variable);
    left -= size_of(variable);
  }
  if (moved.bytes > most_bytes_per_item) {
    fail_at(kernel, "a work-item has " + std::to_string(moved.bytes) +
                        " bytes of private arrays, and this device allows " +
                        std::to_string(most_bytes_per_item) + "; use a buffer");
  }
  if (moved.bytes > 0 && !calls_to("__kiln_space_of", kernel).empty()) {
    fail_at(kernel,
            "this device keeps large private arrays in global memory, where to_private and "
            "to_global cannot tell them apart; make them smaller, or use the cuda backend");
  }
  return moved;
}

GlobalVariable* add_variable(Module& module, Type* type, unsigned space, const char* name) {
  Constant* value = space == local_space ? UndefValue::get(type) : Constant::getNullValue(type);
  return new GlobalVariable(module, type, false, GlobalValue::InternalLinkage, value, name, nullptr,
                            GlobalValue::NotThreadLocal, space);
}

void move(const Moved& moved, GlobalVariable& pool, GlobalVariable& map, std::uint64_t stride) {
  Function& kernel = *moved.kernel;
  Builder builder(&*kernel.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  Type* word = builder.getInt32Ty();
  Value* claim = add_variable(*kernel.getParent(), ArrayType::get(word, 2), local_space, "claim");
  for (ReturnInst* end : all<ReturnInst>(kernel)) {
    Builder last(end);
    call_primitive(last, "__kiln_leave_pool", last.getVoidTy(), {&map, claim});
  }
  Value* words = builder.getInt32(map.getValueType()->getArrayNumElements());
  Value* place = call_primitive(builder, "__kiln_enter_pool", word, {&map, words, claim});
  Value* own = builder.CreatePtrAdd(
      &pool,
      builder.CreateMul(builder.CreateZExt(place, builder.getInt64Ty()), builder.getInt64(stride)));
  std::vector<Value*> addresses;
  addresses.reserve(moved.offsets.size());
  for (const auto& [variable, offset] : moved.offsets) {
    addresses.push_back(builder.CreateAddrSpaceCast(
        builder.CreatePtrAdd(own, builder.getInt64(offset)), variable->getType()));
  }
  Value* failed = builder.CreateICmpEQ(place, builder.getInt32(UINT32_MAX));
  builder.SetInsertPoint(SplitBlockAndInsertIfThen(failed, builder.GetInsertPoint(), true));
  builder.CreateIntrinsic(Intrinsic::trap, {}, {});
  for (const auto [placed, address] : zip(moved.offsets, addresses)) {
    for (User* user : to_vector(placed.first->users())) {
      auto* mark = cast<Instruction>(user);
      if (mark->isLifetimeStartOrEnd()) mark->eraseFromParent();
    }
    replace(*placed.first, address);
  }
}

}  // namespace

void move_large_arrays(Program& program) {
  const std::uint64_t limit = Device(program.request).private_memory;
  std::vector<Moved> kernels;
  std::uint64_t stride = 0;
  for (Function* kernel : defined_functions(program.module)) {
    Moved moved = choose_variables(*kernel, limit);
    stride = std::max(stride, alignTo(moved.bytes, 128));
    if (moved.bytes > 0) kernels.push_back(std::move(moved));
  }
  if (kernels.empty()) return;

  const std::uint64_t words =
      std::max<std::uint64_t>(usual_pool_bytes / items_per_word / stride, 1);
  LLVMContext& context = program.module.getContext();
  GlobalVariable* map = add_variable(
      program.module, ArrayType::get(Type::getInt32Ty(context), words), global_space, "map");
  GlobalVariable* pool = add_variable(
      program.module, ArrayType::get(Type::getInt8Ty(context), words * items_per_word * stride),
      global_space, pool_name);
  pool->setAlignment(Align(128));
  for (const Moved& moved : kernels) move(moved, *pool, *map, stride);
  write_to_channel(program);
  return_after_traps(program);
  resolve_generic_pointers(program);
}

}  // namespace kiln::clc::vulkan
