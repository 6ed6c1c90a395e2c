#include "targets/vulkan/glsl/structure.hpp"

#include "targets/vulkan/driver_faults/workarounds.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Instructions.h>

#include <map>

namespace kiln::clc::vulkan {

using namespace llvm;

namespace {

using Statements = std::vector<Statement>;
using Kind = Statement::Kind;
using Blocks = std::vector<const BasicBlock*>;
/// Where control may be bound when it falls off the end of some statements. Null is the kernel's
/// end.
using Pending = std::set<const BasicBlock*>;

enum class Nesting { natural, flat };

/// Walks the dominator tree, in which a whole loop counts as one node. A block with one way in is
/// placed at the jump to it. Any other follows the node that dominates it.
class Structurer {
 public:
  Structurer(Function& kernel, Nesting nesting) : dominators_(kernel), loops_(dominators_) {
    const BasicBlock* entry = &kernel.getEntryBlock();
    for (const BasicBlock* block : ReversePostOrderTraversal<Function*>(&kernel)) {
      if (block != entry) assign_place(block, entry, nesting);
    }
    emit_node(entry, result_.statements);
  }

  Structure take() { return std::move(result_); }

 private:
  void assign_place(const BasicBlock* block, const BasicBlock* entry, Nesting nesting) {
    const Loop* region = loops_.getLoopFor(block);
    const bool is_header = loops_.isLoopHeader(block);
    if (is_header) region = region->getParentLoop();
    const BasicBlock* dominator = dominators_[block]->getIDom()->getBlock();
    const Loop* left = loops_.getLoopFor(dominator);
    if (nesting == Nesting::flat) {
      after_block_[region != nullptr ? region->getHeader() : entry].push_back(block);
    } else if (left != region) {
      while (left->getParentLoop() != region) left = left->getParentLoop();
      after_loop_[left].push_back(block);
    } else if (is_header || block->hasNPredecessors(1)) {
      placed_at_jump_.insert(block);
    } else {
      after_block_[dominator].push_back(block);
    }
  }

  Pending emit_node(const BasicBlock* block, Statements& out) {
    return loops_.isLoopHeader(block) ? emit_loop(*loops_.getLoopFor(block), out)
                                      : emit_block(block, out);
  }

  Pending emit_loop(const Loop& loop, Statements& out) {
    const Blocks& followers = after_loop_[&loop];
    for (const BasicBlock* follower : followers) out.push_back({Kind::clear_flag, follower});
    Statement repeat{Kind::loop, loop.getHeader()};
    repeat.unroll = !getBooleanLoopAttribute(&loop, "llvm.loop.unroll.disable");
    emit_block(loop.getHeader(), repeat.body);
    out.push_back(std::move(repeat));

    SmallVector<BasicBlock*> exits;
    loop.getUniqueExitBlocks(exits);
    Pending pending(exits.begin(), exits.end());
    for (const BasicBlock* exit : exits) {
      if (loop.isOutermost() || loop.getParentLoop()->contains(exit)) continue;
      pending.erase(exit);
      guarded(exit, pending, out).push_back({Kind::leave});
    }
    return emit_followers(followers, pending, out);
  }

  Pending emit_block(const BasicBlock* block, Statements& out) {
    const Blocks& followers = after_block_[block];
    for (const BasicBlock* follower : followers) out.push_back({Kind::clear_flag, follower});
    out.push_back({Kind::block, block});
    const auto* branch = dyn_cast<BranchInst>(block->getTerminator());
    Pending pending{nullptr};
    if (branch != nullptr) {
      pending = branch->isConditional() ? emit_branch(*branch, out)
                                        : emit_jump(block, branch->getSuccessor(0), out);
    }
    return emit_followers(followers, pending, out);
  }

  Pending emit_branch(const BranchInst& branch, Statements& out) {
    Statement choice{Kind::branch, branch.getParent()};
    Pending pending = emit_jump(choice.block, branch.getSuccessor(0), choice.body);
    Pending other = emit_jump(choice.block, branch.getSuccessor(1), choice.otherwise);
    // After `if (...) break;` the other side needs no `else`.
    Statements rest;
    if (pending.empty()) {
      rest.swap(choice.otherwise);
    } else if (other.empty()) {
      rest.swap(choice.body);
    }
    out.push_back(std::move(choice));
    std::ranges::move(rest, std::back_inserter(out));
    pending.merge(other);
    return pending;
  }

  Pending emit_jump(const BasicBlock* from, const BasicBlock* to, Statements& out) {
    if (!to->phis().empty()) out.push_back({Kind::edge, from, to});
    const Loop* loop = loops_.getLoopFor(from);
    if (loop != nullptr && to == loop->getHeader()) return {to};
    if (placed_at_jump_.contains(to)) return emit_node(to, out);
    out.push_back({Kind::set_flag, to});
    if (loop == nullptr || loop->contains(to)) return {to};
    out.push_back({Kind::leave});
    return {};
  }

  Pending emit_followers(const Blocks& followers, Pending pending, Statements& out) {
    for (const BasicBlock* follower : followers) {
      pending.erase(follower);
      pending.merge(emit_node(follower, guarded(follower, pending, out)));
    }
    return pending;
  }

  /// Where to put what only control that is bound for `target` may run.
  Statements& guarded(const BasicBlock* target, const Pending& others, Statements& out) {
    if (others.empty()) return out;
    result_.flagged.insert(target);
    return out.emplace_back(Statement{Kind::guard, target}).body;
  }

  DominatorTree dominators_;
  LoopInfo loops_;
  std::map<const BasicBlock*, Blocks> after_block_;
  std::map<const Loop*, Blocks> after_loop_;
  std::set<const BasicBlock*> placed_at_jump_;
  Structure result_;
};

unsigned nesting_depth(const Statements& statements) {
  unsigned deepest = 0;
  for (const Statement& statement : statements) {
    deepest = std::max(
        {deepest, 1 + nesting_depth(statement.body), 1 + nesting_depth(statement.otherwise)});
  }
  return deepest;
}

}  // namespace

Structure find_structure(Function& kernel) {
  for (const Nesting nesting : {Nesting::natural, Nesting::flat}) {
    Structure structure = Structurer(kernel, nesting).take();
    if (nesting_depth(structure.statements) <= deepest_nesting) return structure;
  }
  fail_at(kernel, "this kernel's loops nest too deeply for Vulkan");
}

}  // namespace kiln::clc::vulkan
