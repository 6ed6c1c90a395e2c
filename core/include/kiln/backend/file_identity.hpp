#pragma once

#include <dlfcn.h>
#include <sys/stat.h>

#include <string>

namespace kiln::backend {

/// Identifies the build of a library or program without reading it: its size and time of change.
/// Where it lies plays no part, so a moved installation keeps its cache.
inline std::string file_identity(const std::string& path) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0) return "missing";
  return std::to_string(status.st_size) + "@" + std::to_string(status.st_mtim.tv_sec) + "." +
         std::to_string(status.st_mtim.tv_nsec);
}

/// The loaded library or program that holds `address`; empty if there is none.
inline std::string file_containing(const void* address) {
  Dl_info found{};
  return ::dladdr(address, &found) != 0 && found.dli_fname != nullptr ? found.dli_fname : "";
}

}  // namespace kiln::backend
