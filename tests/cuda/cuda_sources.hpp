#pragma once

#include "test_support.hpp"

namespace kiln::test {

inline Source cuda_kernels() {
  return Source::file(data_path("cuda/kernels.cu"))
      .name_expression("scale<float, 4>")
      .name_expression("scale<int,1>");
}

inline Source ptx_kernel() { return Source::file(data_path("cuda/store.ptx")); }

}  // namespace kiln::test
