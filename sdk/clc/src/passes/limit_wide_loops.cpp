#include "passes/calls.hpp"
#include "passes/loops.hpp"
#include "passes/optimise.hpp"

#include <llvm/Transforms/Utils/LoopUtils.h>

// A wide vector is read in several pieces, and all but the first count on the cache. Given a long
// run of such reads, NVIDIA's assembler takes the first piece of each before the second of any, and
// by then the cache has lost the rest.
namespace kiln::clc {
namespace {

constexpr std::uint64_t wide_bytes = 64;
constexpr std::uint64_t most_bytes_in_a_round = 256;

std::uint64_t bytes_of_wide_loads(const llvm::Loop& loop) {
  std::uint64_t total = 0;
  for (const llvm::BasicBlock* block : loop.blocks()) {
    for (const llvm::Instruction& instruction : *block) {
      const auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction);
      if (load == nullptr || load->getPointerAddressSpace() != global_space) continue;
      const std::uint64_t bytes = load->getDataLayout().getTypeStoreSize(load->getType());
      if (bytes >= wide_bytes) total += bytes;
    }
  }
  return total;
}

}  // namespace

void limit_wide_loops(Program& program) {
  for (llvm::Function* function : defined_functions(program.module)) {
    const Loops loops(*function);
    for (llvm::Loop* loop : loops.info.getLoopsInPreorder()) {
      const std::uint64_t bytes = bytes_of_wide_loads(*loop);
      if (bytes == 0 || llvm::hasUnrollTransformation(loop) != llvm::TM_Unspecified) continue;
      const std::uint64_t count = loop->isInnermost() ? most_bytes_in_a_round / bytes : 0;
      if (count > 1) {
        llvm::addStringMetadataToLoop(loop, "llvm.loop.unroll.count", count);
      } else {
        loop->setLoopAlreadyUnrolled();
      }
    }
  }
}

}  // namespace kiln::clc
