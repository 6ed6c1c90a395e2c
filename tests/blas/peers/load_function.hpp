#pragma once

#include <dlfcn.h>

#include <kiln/error.hpp>
#include <string>

namespace kiln::peers {

/// A function of a library that is opened at run time, so that the program starts without it. The
/// library stays loaded. Throws `ErrorCode::unavailable`.
template <class Function>
Function* load_function(const std::string& library, const char* name) {
  void* const handle = ::dlopen(library.c_str(), RTLD_NOW | RTLD_NODELETE);
  void* const function = handle != nullptr ? ::dlsym(handle, name) : nullptr;
  if (function == nullptr) throw Error(ErrorCode::unavailable, ::dlerror());
  ::dlclose(handle);
  return reinterpret_cast<Function*>(function);
}

}  // namespace kiln::peers
