#pragma once

#include <kiln/backend/interfaces.hpp>

#include "api.hpp"

namespace kiln::cuda {

class Buffer final : public backend::Buffer {
 public:
  struct Foreign {
    CUdeviceptr address;
  };

  Buffer(CUcontext context, std::uint64_t bytes)
      : memory_(context, api.cuMemFree, "cuMemAlloc",
                [&](CUdeviceptr* address) { return api.cuMemAlloc(address, bytes); }) {}
  Buffer(CUcontext context, Foreign foreign) : memory_(context, foreign.address) {}

  [[nodiscard]] CUdeviceptr address() const { return memory_.get(); }
  [[nodiscard]] backend::NativeHandle native_handle() const override { return address(); }

 private:
  Owned<CUdeviceptr> memory_;
};

inline CUdeviceptr address_of(backend::Buffer& buffer) {
  return static_cast<Buffer&>(buffer).address();
}

}  // namespace kiln::cuda
