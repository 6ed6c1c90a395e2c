#include "device.hpp"
#include "ir.hpp"
#include "passes.hpp"

namespace kiln::clc::glsl {

// While its neighbours go on, lavapipe keeps recomputing the values of a work-item that has left a
// loop, except those that it holds in variables. A second way out, at the top and never taken,
// makes it hold in a variable every value that outlives the loop.
void guard_loop_results(Program& program) {
  if (!Device(program.request).lavapipe) return;
  for (const backend::KernelInfo& kernel : program.binary.kernels) {
    // A test that an outer loop had already made would be optimised away.
    program.function(kernel).addFnAttr(loop_prologue_attribute,
                                       "if (launch.dimensions == 4u + $0) break;");
  }
}

}  // namespace kiln::clc::glsl
