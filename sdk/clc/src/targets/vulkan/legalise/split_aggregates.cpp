#include "targets/vulkan/ir.hpp"
#include "targets/vulkan/legalise/passes.hpp"

#include <map>

namespace kiln::clc::vulkan {

using namespace llvm;

namespace {

using MemberPath = std::vector<unsigned>;

/// Finds the scalar and vector members of a function's aggregates, making values where needed.
class Members {
 public:
  Value* get(Value* aggregate, const MemberPath& path) {
    if (path.empty()) return aggregate;
    if (auto* constant = dyn_cast<Constant>(aggregate)) {
      for (const unsigned index : path) constant = constant->getAggregateElement(index);
      return constant;
    }
    WeakTrackingVH& member = known_[{aggregate, path}];
    if (member == nullptr) make(*cast<Instruction>(aggregate), path, member);
    return member;
  }

  /// Calls `visit` with the path to each member of `type`.
  static void each(Type* type, MemberPath path, function_ref<void(const MemberPath&)> visit) {
    if (!type->isAggregateType()) {
      visit(path);
      return;
    }
    path.push_back(0);
    for (; Type* member = ExtractValueInst::getIndexedType(type, path.back()); ++path.back()) {
      each(member, path, visit);
    }
  }

  /// The address and alignment of one member of what a load or store moves.
  static std::pair<Value*, Align> place(Builder& builder, Instruction& access,
                                        const MemberPath& path) {
    SmallVector<Value*> indices{builder.getInt32(0)};
    for (const unsigned index : path) indices.push_back(builder.getInt32(index));
    const std::int64_t offset =
        access.getDataLayout().getIndexedOffsetInType(getLoadStoreType(&access), indices);
    return {builder.CreatePtrAdd(accessed_pointer(access), builder.getInt64(offset)),
            commonAlignment(getLoadStoreAlignment(&access), offset)};
  }

 private:
  // Sets `member` ahead of following a phi, which may lead back here.
  void make(Instruction& source, const MemberPath& path, WeakTrackingVH& member) {
    Builder builder(&source);
    Type* type = ExtractValueInst::getIndexedType(source.getType(), path);
    if (auto* insert = dyn_cast<InsertValueInst>(&source)) {
      const ArrayRef<unsigned> at = insert->getIndices();
      member = ArrayRef(path).take_front(at.size()) == at
                   ? get(insert->getOperand(1), ArrayRef(path).drop_front(at.size()))
                   : get(insert->getOperand(0), path);
    } else if (auto* extract = dyn_cast<ExtractValueInst>(&source)) {
      MemberPath whole = extract->getIndices();
      append_range(whole, path);
      member = get(extract->getOperand(0), whole);
    } else if (auto* phi = dyn_cast<PHINode>(&source)) {
      PHINode* part = builder.CreatePHI(type, phi->getNumIncomingValues());
      member = part;
      for (const auto [value, block] : zip(phi->incoming_values(), phi->blocks())) {
        part->addIncoming(get(value, path), block);
      }
    } else if (isa<SelectInst>(source)) {
      Value* if_true = get(source.getOperand(1), path);
      member = builder.CreateSelect(source.getOperand(0), if_true, get(source.getOperand(2), path));
    } else if (isa<FreezeInst>(source)) {
      member = builder.CreateFreeze(get(source.getOperand(0), path));
    } else if (const auto* load = dyn_cast<LoadInst>(&source)) {
      const auto [address, alignment] = place(builder, source, path);
      member = builder.CreateAlignedLoad(type, address, alignment, load->isVolatile());
    } else if (isa<AtomicCmpXchgInst>(source)) {
      builder.SetInsertPoint(source.getNextNode());
      member = builder.CreateExtractValue(&source, path);
    } else {
      fail_at(source, "this operation on a struct is not supported on Vulkan");
    }
  }

  // A member may itself be an `extractvalue` that is replaced later.
  std::map<std::pair<Value*, MemberPath>, WeakTrackingVH> known_;
};

void split_aggregates_in(Function& function) {
  Members members;
  std::vector<Instruction*> done;
  for (Instruction* instruction : all(function)) {
    auto* store = dyn_cast<StoreInst>(instruction);
    if (instruction->getType()->isAggregateType()) {
      if (!isa<AtomicCmpXchgInst>(instruction)) done.push_back(instruction);
    } else if (auto* extract = dyn_cast<ExtractValueInst>(instruction)) {
      done.push_back(extract);
    } else if (store != nullptr && store->getValueOperand()->getType()->isAggregateType()) {
      Members::each(getLoadStoreType(store), {}, [&](const MemberPath& path) {
        Builder builder(store);
        const auto [address, alignment] = Members::place(builder, *store, path);
        builder.CreateAlignedStore(members.get(store->getValueOperand(), path), address, alignment,
                                   store->isVolatile());
      });
      done.push_back(store);
    }
  }
  for (Instruction* instruction : done) {
    auto* extract = dyn_cast<ExtractValueInst>(instruction);
    if (extract == nullptr || extract->getType()->isAggregateType()) continue;
    extract->replaceAllUsesWith(members.get(extract->getOperand(0), extract->getIndices()));
  }
  erase(done);
}

}  // namespace

void split_aggregates(Program& program) {
  for (Function& function : program.module) split_aggregates_in(function);
}

}  // namespace kiln::clc::vulkan
