#pragma once

#include <string>

namespace kiln::cuda {

/// Where the CUDA toolkit's parts are. Each is empty if it is not installed.
struct Toolkit {
  std::string nvrtc;
  std::string nvjitlink;
  std::string libdevice;
  std::string headers;
};

/// Found once, without opening anything. `KILN_CUDA_TOOLKIT` names the only folder to look in;
/// otherwise the search covers `CUDA_HOME`, `CUDA_PATH`, the library path and the usual places.
const Toolkit& toolkit();

}  // namespace kiln::cuda
