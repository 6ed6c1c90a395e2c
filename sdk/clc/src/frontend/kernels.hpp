#pragma once

#include "target.hpp"

#include <memory>

namespace clang {
class ASTConsumer;
}

namespace kiln::clc {

/// Makes a consumer that appends each kernel of the source to `kernels`. With `for_code`, it also
/// reports the declarations that the target cannot compile.
std::unique_ptr<clang::ASTConsumer> make_kernel_finder(const Target& target, bool for_code,
                                                       std::vector<backend::KernelInfo>& kernels);

}  // namespace kiln::clc
