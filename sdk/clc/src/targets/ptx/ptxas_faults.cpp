#include "passes/calls.hpp"
#include "passes/passes.hpp"
#include "targets/ptx/passes.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/Support/Regex.h>

// What the PTX assembler of CUDA 13.0 and driver 580 gets wrong is put in a form that it gets
// right.
namespace kiln::clc::ptx {
namespace {

bool has_loop_with_two_entries(llvm::Function& function) {
  if (function.isDeclaration()) return false;
  const llvm::DominatorTree dominators(function);
  llvm::ReversePostOrderTraversal<const llvm::Function*> order(&function);
  return llvm::containsIrreducibleCFG<const llvm::BasicBlock*>(order, llvm::LoopInfo(dominators));
}

bool only_leads_to_loop(const llvm::BasicBlock& block, const llvm::LoopInfo& loops) {
  const llvm::BasicBlock* next = block.getSingleSuccessor();
  const auto is_no_code = [](const llvm::Instruction& instruction) {
    const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
    return llvm::isa<llvm::PHINode, llvm::BranchInst, llvm::FreezeInst>(instruction) ||
           (call != nullptr && call->isAssumeLikeIntrinsic());
  };
  return next != nullptr && next != &block && llvm::all_of(block, is_no_code) &&
         (loops.isLoopHeader(next) || only_leads_to_loop(*next, loops));
}

}  // namespace

// It does not bring a warp together again after a loop with two ways in, nor after one that starts
// the body of another, and yet keeps the outer loop's values in registers that the warp shares.
void untangle_loops(Program& program) {
  set_llvm_option("disable-early-taildup", "true");  // It would make such loops.
  if (llvm::any_of(program.module, has_loop_with_two_entries)) {
    run_llvm(program, "function(lower-switch,fix-irreducible)");
  }
  // Before sm_70, a warp has one program counter.
  if (program.request.features.number("sm", 70) < 70) return;
  for (const backend::KernelInfo& kernel : program.binary.kernels) {
    const llvm::DominatorTree dominators(program.function(kernel));
    const llvm::LoopInfo loops(dominators);
    for (const llvm::Loop* loop : loops.getLoopsInPreorder()) {
      llvm::BasicBlock& top = *loop->getHeader();
      if (loop->isInnermost() || !waits_for_work_items(*loop) || !only_leads_to_loop(top, loops)) {
        continue;
      }
      llvm::IRBuilder<> builder(top.getTerminator());
      builder.CreateIntrinsic(llvm::Intrinsic::nvvm_bar_warp_sync, {},
                              {builder.CreateIntrinsic(llvm::Intrinsic::nvvm_activemask, {}, {})});
    }
  }
}

// It converts a signed byte or half of a word as signed, even if it was widened to `uint` first.
void widen_unsigned_conversions(Program& program) {
  for (llvm::Function& function : program.module) {
    for (auto* conversion : all_of_kind<llvm::UIToFPInst>(function)) {
      llvm::Value* word = conversion->getOperand(0);
      const llvm::DataLayout& layout = program.module.getDataLayout();
      if (!word->getType()->isIntegerTy(32) || llvm::ComputeNumSignBits(word, layout) <= 16 ||
          llvm::isKnownNonNegative(word, layout)) {
        continue;
      }
      // LLVM would undo a plain extension.
      llvm::IRBuilder<> builder(conversion);
      auto* type = llvm::FunctionType::get(builder.getInt64Ty(), word->getType(), false);
      llvm::CallInst* wide = builder.CreateCall(
          llvm::InlineAsm::get(type, "cvt.u64.u32 $0, $1;", "=l,r", false), word);
      replace_and_erase(*conversion, *builder.CreateSIToFP(wide, conversion->getType()));
    }
  }
}

void widen_short_instructions(Program& program) {
  const std::string& text = program.binary.image;
  std::vector<std::pair<llvm::Regex, const char*>> rules;
  // It takes the negation of -32768 to be 32768, in a register of 16 bits.
  rules.emplace_back(llvm::Regex(R"((neg|abs)\.s16[[:space:]]+(%rs[0-9]+), (%rs[0-9]+);)"),
                     R"({ .reg .b32 a; cvt.s32.s16 a, \3; \1.s32 a, a; cvt.u16.u32 \2, a; })");
  // It joins a minimum with a comparison of it, which then reads the register's other half too.
  rules.emplace_back(
      llvm::Regex(R"((min|max)\.([su])16[[:space:]]+(%rs[0-9]+), ([-%rs0-9]+), ([-%rs0-9]+);)"),
      R"({ .reg .b16 h; .reg .b32 a, b; mov.b16 h, \4; cvt.\g<2>32.\g<2>16 a, h; )"
      R"(mov.b16 h, \5; cvt.\g<2>32.\g<2>16 b, h; \1.\g<2>32 a, a, b; cvt.u16.u32 \3, a; })");
  // Asked for the high half of a word that a narrower load filled, it gives the low half.
  if (llvm::Regex(R"(ld\.[a-z.]*[su](8|16)[[:space:]]+%r[0-9])").match(text)) {
    rules.emplace_back(
        llvm::Regex(R"(\{ \.reg \.b16 tmp; mov\.b32 \{tmp, (%rs[0-9]+)\}, (%r[0-9]+); \})"),
        R"({ .reg .b32 tmp; shr.u32 tmp, \2, 16; cvt.u16.u32 \1, tmp; })");
  }
  // Asked to store the low byte of a half, it converts the number to an integer.
  if (text.find(".f16") != text.npos) {
    const std::string store = R"((st[a-z.]*\.)";
    const std::string place = R"([ub]8[[:space:]]+\[[^]]*\]), )";
    rules.emplace_back(llvm::Regex(store + place + "(%rs[0-9]+);"),
                       R"({ .reg .b32 a; cvt.u32.u16 a, \2; \1, a; })");
    rules.emplace_back(llvm::Regex(store + "v2\\." + place + R"(\{(%rs[0-9]+), (%rs[0-9]+)\};)"),
                       R"({ .reg .b32 a, b; cvt.u32.u16 a, \2; cvt.u32.u16 b, \3; \1, {a, b}; })");
  }
  rewrite_lines(program, [&](llvm::StringRef line) {
    std::string rewritten = line.str();
    if (line.contains("%rs")) {
      for (const auto& [pattern, replacement] : rules)
        rewritten = pattern.sub(replacement, rewritten);
    }
    return rewritten;
  });
}

}  // namespace kiln::clc::ptx
