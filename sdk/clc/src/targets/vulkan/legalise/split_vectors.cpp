#include "targets/vulkan/ir.hpp"
#include "targets/vulkan/legalise/passes.hpp"

namespace kiln::clc::vulkan {

using namespace llvm;

void split_vectors(Program& program) {
  // LLVM's scalariser leaves casts that change the number of lanes.
  for (BitCastInst* cast : all<BitCastInst>(program.module)) {
    if (!cast->getSrcTy()->isVectorTy() && !cast->getDestTy()->isVectorTy()) continue;
    Builder builder(cast);
    Bits bits(builder);
    bits.append(cast->getOperand(0));
    replace(*cast, bits.read(cast->getDestTy()));
  }
  run_llvm(program, "function(scalarizer,instsimplify,adce)");
}

}  // namespace kiln::clc::vulkan
