#pragma once

#include "program.hpp"

namespace kiln::clc::vulkan {

/// The lines ahead of a kernel's `main`: its push constants, its group size and its memory.
std::string declarations(const Program& program, const backend::KernelInfo& kernel);

/// The declaration of each private array that a kernel uses. They belong inside `main`: outside
/// it, a driver takes seconds over one of a few KiB.
std::vector<std::string> declare_private_arrays(const llvm::Function& kernel);

}  // namespace kiln::clc::vulkan
