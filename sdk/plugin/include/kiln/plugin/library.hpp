#pragma once

#include <dlfcn.h>
#include <sys/stat.h>

#include <cstdlib>
#include <kiln/backend/convert.hpp>
#include <kiln/backend/file_identity.hpp>
#include <kiln/error.hpp>
#include <optional>
#include <string>
#include <vector>

namespace kiln::plugin {

/// A vendor's shared library. It is never closed: drivers leave threads and exit handlers behind.
class Library {
 public:
  /// Opens a path, or a bare name through the system's search. Throws `ErrorCode::unavailable`
  /// with the loader's reason, followed by `remedy`.
  Library(const std::string& name, const std::string& remedy)
      : name_(name), handle_(::dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL)) {
    if (handle_ == nullptr) throw Error(ErrorCode::unavailable, ::dlerror() + ("; " + remedy));
  }

  /// Sets `function`, to null if the library lacks the symbol.
  template <class Function>
  void find(Function*& function, const char* symbol) const {
    function = reinterpret_cast<Function*>(::dlsym(handle_, symbol));
  }

  template <class Function>
  void require(Function*& function, const char* symbol) const {
    find(function, symbol);
    if (function == nullptr) {
      throw Error(ErrorCode::unavailable, name_ + " lacks " + symbol + "; install a newer version");
    }
  }

 private:
  std::string name_;
  void* handle_;
};

/// Finds a library's file without opening it, so that a cache hit can identify a compiler that it
/// never loads. Looks in `LD_LIBRARY_PATH`, then `folders`, then the system's folders; relative
/// folders are passed over.
inline std::optional<std::string> locate_library(const std::string& file,
                                                 const std::vector<std::string>& folders = {}) {
  const char* path = std::getenv("LD_LIBRARY_PATH");
  std::vector<std::string> search = backend::split(path != nullptr ? path : "", ':');
  search.insert(search.end(), folders.begin(), folders.end());
  search.insert(search.end(), {"/usr/local/lib", "/usr/lib/x86_64-linux-gnu",
                               "/usr/lib/aarch64-linux-gnu", "/usr/lib64", "/usr/lib"});
  for (std::string& candidate : search) {
    struct stat status{};
    candidate.append("/").append(file);
    if (candidate.front() == '/' && ::stat(candidate.c_str(), &status) == 0) return candidate;
  }
  return std::nullopt;
}

}  // namespace kiln::plugin
