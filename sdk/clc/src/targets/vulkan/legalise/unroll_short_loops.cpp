#include "passes/loops.hpp"
#include "targets/vulkan/ir.hpp"
#include "targets/vulkan/legalise/passes.hpp"

#include <llvm/Transforms/Utils/LoopUtils.h>

namespace kiln::clc::vulkan {

using namespace llvm;

// In a short loop of pure arithmetic, the count and the jump take a tenth of the time. CUDA's
// assembler unrolls those further itself, and a Vulkan driver does not.
void unroll_short_loops(Program& program) {
  constexpr std::size_t most_instructions = 64;
  bool found = false;
  for (Function* function : defined_functions(program.module)) {
    const Loops loops(*function);
    for (Loop* loop : loops.info.getLoopsInPreorder()) {
      const BasicBlock& body = *loop->getHeader();
      const auto is_more = [](const Instruction& step) {
        return step.mayReadOrWriteMemory() || step.isIntDivRem();
      };
      if (loop->getNumBlocks() != 1 || body.size() > most_instructions || any_of(body, is_more) ||
          hasUnrollTransformation(loop) != TM_Unspecified) {
        continue;
      }
      addStringMetadataToLoop(loop, "llvm.loop.unroll.count", 4);
      found = true;
    }
  }
  if (found)
    run_llvm(program, "function(loop-unroll<O3;no-partial;no-peeling;no-runtime>,instsimplify)");
}

}  // namespace kiln::clc::vulkan
