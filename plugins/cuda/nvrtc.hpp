#pragma once

#include <kiln/backend/snapshot.hpp>
#include <map>
#include <string>

namespace kiln::cuda {

struct NvrtcOutput {
  std::string compiler;
  std::string ptx;
  std::string cubin;  ///< Empty if the architecture is newer than this NVRTC.
  std::string log;
  std::map<std::string, std::string> symbols;  ///< For each name expression.
};

/// Opens NVRTC on the first call.
NvrtcOutput run_nvrtc(unsigned architecture, const backend::Snapshot& snapshot);

}  // namespace kiln::cuda
