#include "targets/vulkan/ir.hpp"
#include "targets/vulkan/legalise/passes.hpp"

namespace kiln::clc::vulkan {

using namespace llvm;

void store_pointers_as_integers(Program& program) {
  const DataLayout& layout = program.module.getDataLayout();
  for (LoadInst* load : all<LoadInst>(program.module)) {
    if (!load->getType()->isPtrOrPtrVectorTy()) continue;
    Builder builder(load);
    Value* number =
        builder.CreateAlignedLoad(layout.getIntPtrType(load->getType()), load->getPointerOperand(),
                                  load->getAlign(), load->isVolatile());
    replace(*load, builder.CreateIntToPtr(number, load->getType()));
  }
  for (StoreInst* store : all<StoreInst>(program.module)) {
    Value* pointer = store->getValueOperand();
    if (!pointer->getType()->isPtrOrPtrVectorTy()) continue;
    Builder builder(store);
    store->setOperand(0, builder.CreatePtrToInt(pointer, layout.getIntPtrType(pointer->getType())));
  }
  // The optimiser may have made a vector of a struct of pointers.
  run_llvm(program, "function(scalarizer,adce)");
}

}  // namespace kiln::clc::vulkan
