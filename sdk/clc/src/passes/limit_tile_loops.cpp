#include "passes/calls.hpp"
#include "passes/loops.hpp"
#include "passes/optimise.hpp"
#include "passes/passes.hpp"

#include <llvm/Transforms/Utils/LoopUtils.h>

// A group fills a tile of local memory from an image in two or three rounds. A copy of that loop
// for four rounds would not run, but the whole kernel would be given the registers that it needs.
namespace kiln::clc {
namespace {

bool writes_local_memory(const llvm::Instruction& instruction) {
  const auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction);
  return store != nullptr && store->getPointerAddressSpace() == local_space;
}

}  // namespace

void limit_tile_loops(Program& program) {
  for (llvm::Function* function : defined_functions(program.module)) {
    Loops loops(*function);
    for (llvm::Loop* loop : loops.info.getLoopsInPreorder()) {
      const auto has = [&](auto kind) {
        return llvm::any_of(loop->blocks(),
                            [&](auto* block) { return llvm::any_of(*block, kind); });
      };
      if (has(reads_image) && has(writes_local_memory) &&
          loops.evolution.getSmallConstantTripCount(loop) == 0 &&
          llvm::hasUnrollTransformation(loop) == llvm::TM_Unspecified) {
        loop->setLoopAlreadyUnrolled();  // The assembler heeds that too.
      }
    }
  }
}

}  // namespace kiln::clc
