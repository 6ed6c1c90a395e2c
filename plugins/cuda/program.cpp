#include "program.hpp"

#include "kernel.hpp"

namespace kiln::cuda {

Program::Program(CUcontext context, const StoredBinary& stored) try
    : cubin_(stored.cubin),
      ptx_(stored.ptx),
      module_(context, api.cuModuleUnload, "cuModuleLoadData",
              [&](CUmodule* module) { return api.cuModuleLoadData(module, cubin_.data()); }) {
} catch (const Error& error) {
  if (error.code() == ErrorCode::device_lost || error.code() == ErrorCode::out_of_memory) throw;
  throw Error(error.code(), std::string(error.what()) + "; the code came from " +
                                std::string(stored.compiler) + " and the driver supports CUDA " +
                                driver_version() +
                                ", so a newer driver or an older toolkit may be needed");
}

std::unique_ptr<backend::Kernel> Program::create_kernel(const backend::KernelInfo& info) {
  return std::make_unique<Kernel>(*this, info);
}

}  // namespace kiln::cuda
