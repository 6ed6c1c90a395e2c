#pragma once

#include "program.hpp"

namespace kiln::clc {

/// Runs LLVM's optimiser on scalar code, as suits a GPU.
void optimise(Program& program);

}  // namespace kiln::clc
