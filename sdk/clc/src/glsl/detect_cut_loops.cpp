#include "device.hpp"
#include "ir.hpp"
#include "passes.hpp"

#include <llvm/Analysis/CFG.h>
#include <kiln/backend/opencl_c.hpp>

namespace kiln::clc::glsl {

using namespace llvm;

// lavapipe gives all the loops of a work-item 65,535 iterations between them, and after that runs
// each loop once. So a short loop at the very end shows whether any other was cut, and the kernel's
// own loops pay nothing.
void detect_cut_loops(Program& program) {
  if (!Device(program.request).lavapipe) return;
  for (const backend::KernelInfo& info : program.binary.kernels) {
    Function& kernel = program.function(info);
    SmallVector<std::pair<const BasicBlock*, const BasicBlock*>> back_edges;
    FindFunctionBackedges(kernel, back_edges);
    if (back_edges.empty()) continue;
    kernel.addFnAttr(epilogue_attribute,
                     std::string("report_cut_loops(launch.status, ") + opaque_zero_code + ", " +
                         std::to_string(backend::status_loop_cut_short) + "u);");
  }
}

}  // namespace kiln::clc::glsl
