#pragma once

// Sparse tensors: storage, files, products and a solver.
#include <kiln/sparse/device_tensor.hpp>
#include <kiln/sparse/files.hpp>
#include <kiln/sparse/solver.hpp>
#include <kiln/sparse/statistics.hpp>
#include <kiln/sparse/tensor.hpp>
