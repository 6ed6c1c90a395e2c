#pragma once

#include "program.hpp"

// The writer: the only part of the compiler that spells GLSL.
namespace kiln::clc::vulkan {

/// Prints each kernel into `KernelInfo::data`. Loops must be reducible and in LLVM's simple form.
void write_shaders(Program& program);

}  // namespace kiln::clc::vulkan
