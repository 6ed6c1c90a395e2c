#include "program.hpp"

#include <dlfcn.h>

#include "scratch_folder.hpp"

namespace host {

Program::Program(std::string_view binary) : library_(nullptr, ::dlclose) {
  const ScratchFolder folder;
  library_.reset(::dlopen(folder.write("program.so", binary).c_str(), RTLD_NOW | RTLD_LOCAL));
  void* list = library_ ? ::dlsym(library_.get(), "host_kernels") : nullptr;
  if (list == nullptr) throw kiln::Error(kiln::ErrorCode::build_failed, ::dlerror());
  kernels_ = *static_cast<const KernelRow**>(list);
}

std::unique_ptr<kiln::backend::Kernel> Program::create_kernel(
    const kiln::backend::KernelInfo& info) {
  for (const KernelRow* row = kernels_; row != nullptr; row = row->next) {
    if (info.symbol == row->name) return std::make_unique<Kernel>(*row);
  }
  throw kiln::Error(kiln::ErrorCode::bad_format, "the shared object lacks the kernel " + info.name);
}

}  // namespace host
