#pragma once

#include <kiln/backend/binary.hpp>
#include <string_view>

namespace kiln::cuda {

/// The kernels of valid PTX, named by their symbols, with opaque parameters of known size.
std::vector<backend::KernelInfo> read_ptx_entries(std::string_view ptx);

}  // namespace kiln::cuda
