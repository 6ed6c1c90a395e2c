#pragma once

#include <functional>
#include <kiln/device.hpp>
#include <string>

namespace kiln::bench::primitives {

enum class Task { reduce, scan, scan_in_place, sort_keys, sort_pairs };

using Words = Buffer<std::uint32_t>;

/// `new_keys` and `new_values` take the results. Before a task in place they hold the inputs too.
struct Arrays {
  Words keys, values, new_keys, new_values;
};

struct Contender {
  std::string name;
  Device device;
  std::function<void(Task, const Arrays&)> call;
};

/// Compiles cub.cu for a CUDA device. Throws `ErrorCode::unavailable` if nvcc cannot.
Contender cub_contender(const Device& device);

}  // namespace kiln::bench::primitives
