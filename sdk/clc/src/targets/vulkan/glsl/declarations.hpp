#pragma once

#include "program.hpp"

namespace kiln::clc::vulkan {

/// The lines ahead of a kernel's `main`: its push constants, its group size and its memory.
std::string declarations(const Program& program, const backend::KernelInfo& kernel);

}  // namespace kiln::clc::vulkan
