#include "passes/calls.hpp"
#include "passes/loops.hpp"
#include "passes/optimise.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include <set>

// A small loop that waits for one load at a time leaves the memory system idle. LLVM unrolls it
// only if the trip count is cheap to compute, which that of a grid-stride loop is not. This pass
// needs no count: it runs the exit test ahead.
//
//   while (the next three tests say "go on") { body; body; body; body; if (!test) goto exit; }
//   do { body } while (test);
//
// Nor does LLVM unroll a large loop. If its count is a multiple of four it needs no tests, and no
// second loop. A loop that only reads one word a round has too little under way even then, and gets
// batches of eight before those of four.
namespace kiln::clc {
namespace {

constexpr int batch_size = 4;
constexpr int long_batch_size = 8;
/// Larger loops have work enough to hide their loads, and copies would cost registers.
constexpr std::size_t most_batched_instructions = 64;
constexpr std::size_t most_instructions_without_rest = 256;
constexpr std::size_t most_instructions_in_long_batch = 16;
constexpr std::size_t most_batched_loads = 4;

using InstructionSet = llvm::SmallPtrSet<const llvm::Instruction*, 8>;

/// Loads of neighbouring lanes count once, since they will be joined.
std::size_t count_global_loads(const llvm::BasicBlock& body) {
  constexpr std::int64_t widest_load = 16;
  std::set<std::pair<const llvm::Value*, std::int64_t>> rows;
  for (const llvm::Instruction& instruction : body) {
    const auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction);
    if (load == nullptr || !load->isSimple() || load->getPointerAddressSpace() != global_space) {
      continue;
    }
    std::int64_t offset = 0;
    const llvm::Value* base = llvm::GetPointerBaseWithConstantOffset(load->getPointerOperand(),
                                                                     offset, body.getDataLayout());
    rows.emplace(base, offset / widest_load);
  }
  return rows.size();
}

bool is_worth_batching(const llvm::Loop& loop, bool has_rest) {
  if (loop.getNumBlocks() != 1 || !loop.isLoopSimplifyForm() || loop.getExitBlock() == nullptr ||
      (llvm::hasUnrollTransformation(&loop) & llvm::TM_Disable) != 0) {
    return false;
  }
  const llvm::BasicBlock& body = *loop.getHeader();
  const auto is_convergent = [](const llvm::Instruction& instruction) {
    const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    return call != nullptr && call->isConvergent();
  };
  const std::size_t loads = count_global_loads(body);
  return llvm::isa<llvm::BranchInst>(body.getTerminator()) && loads > 0 &&
         loads <= most_batched_loads &&
         body.size() <= (has_rest ? most_batched_instructions : most_instructions_without_rest) &&
         llvm::none_of(body, is_convergent);
}

bool only_reads_a_word(const llvm::BasicBlock& body) {
  std::uint64_t bytes = 0;
  for (const llvm::Instruction& instruction : body) {
    if (!instruction.mayReadOrWriteMemory()) continue;
    if (!llvm::isa<llvm::LoadInst>(instruction)) return false;
    bytes += body.getDataLayout().getTypeStoreSize(instruction.getType());
  }
  return bytes <= sizeof(std::uint32_t) && body.size() <= most_instructions_in_long_batch;
}

/// Collects what `value` needs from the body. Returns false if any of that cannot run early.
bool collect_test(const llvm::Value* value, const llvm::BasicBlock& body, InstructionSet& test) {
  const auto* instruction = llvm::dyn_cast<llvm::Instruction>(value);
  if (instruction == nullptr || instruction->getParent() != &body) return true;
  if (!test.insert(instruction).second) return true;
  if (const auto* phi = llvm::dyn_cast<llvm::PHINode>(instruction)) {
    return collect_test(phi->getIncomingValueForBlock(&body), body, test);
  }
  return !instruction->mayReadOrWriteMemory() && llvm::isSafeToSpeculativelyExecute(instruction) &&
         llvm::all_of(instruction->operands(), [&](const llvm::Value* operand) {
           return collect_test(operand, body, test);
         });
}

/// Successive copies of a loop's body, in a straight line.
class Iterations {
 public:
  Iterations(llvm::BasicBlock& body, llvm::BasicBlock& start) : body_(body) {
    for (auto [phi, first] : llvm::zip(body.phis(), start.phis())) carried_[&phi] = &first;
  }

  /// Appends one more iteration, or only the part in `only`. Returns whether the loop goes on.
  llvm::Value* append(llvm::IRBuilder<>& builder, const InstructionSet* only = nullptr) {
    values_ = carried_;
    for (llvm::Instruction& instruction : body_) {
      if (llvm::isa<llvm::PHINode>(instruction) || instruction.isTerminator()) continue;
      if (only != nullptr && !only->contains(&instruction)) continue;
      llvm::Instruction* copy = builder.Insert(instruction.clone());
      for (llvm::Use& operand : copy->operands()) operand.set(latest(operand));
      // The scopes of an inlined `restrict` parameter hold within one iteration only.
      copy->setMetadata(llvm::LLVMContext::MD_noalias, nullptr);
      values_[&instruction] = copy;
    }
    for (llvm::PHINode& phi : body_.phis()) {
      carried_[&phi] = latest(phi.getIncomingValueForBlock(&body_));
    }
    const auto* branch = llvm::cast<llvm::BranchInst>(body_.getTerminator());
    llvm::Value* condition = latest(branch->getCondition());
    return branch->getSuccessor(0) == &body_ ? condition : builder.CreateNot(condition);
  }

  [[nodiscard]] llvm::Value* latest(llvm::Value* value) const {
    llvm::Value* copy = values_.lookup(value);
    return copy != nullptr ? copy : value;
  }

 private:
  llvm::BasicBlock& body_;
  llvm::DenseMap<llvm::Value*, llvm::Value*> carried_;
  llvm::DenseMap<llvm::Value*, llvm::Value*> values_;
};

/// `test` is empty if whole batches are all that the loop runs.
void batch_loop(llvm::Loop& loop, const InstructionSet& test, int size) {
  llvm::BasicBlock& body = *loop.getHeader();
  llvm::BasicBlock* before = loop.getLoopPreheader();
  llvm::BasicBlock* exit = loop.getExitBlock();
  auto* look_ahead = llvm::BasicBlock::Create(body.getContext(), "", body.getParent(), &body);
  auto* batch = llvm::BasicBlock::Create(body.getContext(), "", body.getParent(), &body);

  if (size == batch_size) loop.setLoopAlreadyUnrolled();  // It is left with three rounds at most.

  llvm::IRBuilder<> builder(look_ahead);
  before->getTerminator()->replaceSuccessorWith(&body, look_ahead);
  body.replacePhiUsesWith(before, look_ahead);
  for (llvm::PHINode& phi : body.phis()) {
    llvm::PHINode* start = builder.CreatePHI(phi.getType(), 2);
    start->addIncoming(phi.getIncomingValueForBlock(look_ahead), before);
    phi.setIncomingValueForBlock(look_ahead, start);
  }
  Iterations tests(body, *look_ahead);
  llvm::Value* all_go_on = builder.getTrue();
  for (int i = 1; i < size && !test.empty(); ++i) {
    // A test past the loop's end may be poison, which a logical `and` ignores.
    all_go_on = builder.CreateLogicalAnd(all_go_on, tests.append(builder, &test));
  }
  builder.CreateCondBr(all_go_on, batch, &body);

  builder.SetInsertPoint(batch);
  Iterations copies(body, *look_ahead);
  for (int i = 1; i < size; ++i) copies.append(builder);
  builder.CreateCondBr(copies.append(builder), look_ahead, exit);
  for (auto [phi, start] : llvm::zip(body.phis(), look_ahead->phis())) {
    start.addIncoming(copies.latest(phi.getIncomingValueForBlock(&body)), batch);
  }
  for (llvm::PHINode& result : exit->phis()) {
    result.addIncoming(copies.latest(result.getIncomingValueForBlock(&body)), batch);
  }
}

void batch_by(int size, Program& program) {
  run_llvm(program, "function(loop-simplify,lcssa)");
  for (llvm::Function* function : defined_functions(program.module)) {
    Loops loops(*function);
    std::vector<std::pair<llvm::Loop*, InstructionSet>> chosen;
    for (llvm::Loop* loop : loops.info.getLoopsInPreorder()) {
      const bool has_rest = loops.evolution.getSmallConstantTripMultiple(loop) % batch_size != 0;
      if (!is_worth_batching(*loop, has_rest)) continue;
      const llvm::BasicBlock& body = *loop->getHeader();
      if (size == long_batch_size && !(has_rest && only_reads_a_word(body))) continue;
      InstructionSet test;
      if (!has_rest ||
          (collect_test(body.getTerminator()->getOperand(0), body, test) && !test.empty())) {
        chosen.emplace_back(loop, test);
      }
    }
    for (const auto& [loop, test] : chosen) batch_loop(*loop, test, size);
  }
}

}  // namespace

void batch_loops(Program& program) {
  batch_by(long_batch_size, program);
  batch_by(batch_size, program);
  run_llvm(program, "function(instsimplify,early-cse,simplifycfg,adce)");
}

}  // namespace kiln::clc
