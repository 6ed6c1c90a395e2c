#include "toolkit.hpp"

#include <filesystem>
#include <kiln/plugin/library.hpp>

namespace kiln::cuda {
namespace {

namespace fs = std::filesystem;

std::string first_existing(const std::vector<fs::path>& roots,
                           const std::vector<std::string>& files) {
  std::error_code ignored;
  for (const fs::path& root : roots) {
    for (const std::string& file : files) {
      if (fs::exists(root / file, ignored)) return root / file;
    }
  }
  return {};
}

Toolkit find_toolkit() {
  const auto variable = [](const char* name) {
    const char* value = std::getenv(name);
    return value != nullptr && *value != '\0' ? fs::absolute(value) : fs::path();
  };
  const fs::path only = variable("KILN_CUDA_TOOLKIT");
  std::vector<fs::path> roots{only};
  if (only.empty()) roots = {variable("CUDA_HOME"), variable("CUDA_PATH")};
  std::erase(roots, fs::path());

  const auto library = [&](const std::string& stem) {
    for (const char* version : {".so.13", ".so.12"}) {
      const std::string name = stem + version;
      std::string file = first_existing(roots, {"lib64/" + name, "lib/" + name});
      if (file.empty() && only.empty()) {
        file = plugin::locate_library(name, {"/usr/local/cuda/lib64", KILN_CUDA_LIBRARY_DIR})
                   .value_or("");
      }
      if (!file.empty()) return file;
    }
    return std::string();
  };
  Toolkit found{library("libnvrtc"), library("libnvJitLink")};

  // NVRTC lies in ROOT/lib64, ROOT/lib/ARCH or ROOT/targets/ARCH/lib.
  fs::path folder = fs::path(found.nvrtc).parent_path();
  for (int level = 0; level < 3 && only.empty() && !folder.empty(); ++level) {
    roots.push_back(folder = folder.parent_path());
  }
  if (only.empty()) roots.insert(roots.end(), {"/usr/local/cuda", "/usr/lib/cuda"});
  found.libdevice = first_existing(roots, {"nvvm/libdevice/libdevice.10.bc"});
  found.headers = fs::path(first_existing(roots, {"include/cuda_fp16.h"})).parent_path();
  return found;
}

}  // namespace

const Toolkit& toolkit() {
  static const auto* const found = new Toolkit(find_toolkit());  // Static destructors may build.
  return *found;
}

}  // namespace kiln::cuda
