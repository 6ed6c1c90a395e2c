#include "targets/vulkan/device.hpp"
#include "targets/vulkan/driver_faults/workarounds.hpp"
#include "targets/vulkan/operations.hpp"

namespace kiln::clc::vulkan {

// While its neighbours go on, lavapipe 22.3 keeps recomputing the values of a work-item that has
// left a loop, except those that it holds in variables. A second way out, at the top and never
// taken, makes it hold in a variable every value that outlives the loop.
void guard_loop_results(Program& program) {
  if (Device(program.request).driver != Driver::lavapipe) return;
  for (const backend::KernelInfo& kernel : program.binary.kernels) {
    set_mark(program.function(kernel), Mark::guards_loops);
  }
}

}  // namespace kiln::clc::vulkan
