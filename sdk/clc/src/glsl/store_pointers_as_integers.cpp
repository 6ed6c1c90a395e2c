#include "ir.hpp"
#include "passes.hpp"

namespace kiln::clc::glsl {

using namespace llvm;

void store_pointers_as_integers(Program& program) {
  for (LoadInst* load : all<LoadInst>(program.module)) {
    if (!load->getType()->isPointerTy()) continue;
    Builder builder(load);
    Value* number = builder.CreateAlignedLoad(builder.getInt64Ty(), load->getPointerOperand(),
                                              load->getAlign(), load->isVolatile());
    replace(*load, builder.CreateIntToPtr(number, load->getType()));
  }
  for (StoreInst* store : all<StoreInst>(program.module)) {
    if (!store->getValueOperand()->getType()->isPointerTy()) continue;
    Builder builder(store);
    store->setOperand(0, builder.CreatePtrToInt(store->getValueOperand(), builder.getInt64Ty()));
  }
}

}  // namespace kiln::clc::glsl
