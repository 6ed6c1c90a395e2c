#pragma once

#include <kiln/backend/binary.hpp>
#include <map>

namespace kiln::cuda {

/// Turns the PTX entries of a CUDA C++ program into kernels as their author knows them.
///
/// A kernel is named by its name expression, else by its C++ name, else, if that is overloaded, by
/// its whole signature. Types come from the mangled symbol. Parameters' names, and the types of an
/// `extern "C"` kernel, come from `source` where it declares them plainly.
std::vector<backend::KernelInfo> reflect_cuda(const std::vector<backend::KernelInfo>& entries,
                                              const std::map<std::string, std::string>& symbols,
                                              std::string_view source);

}  // namespace kiln::cuda
