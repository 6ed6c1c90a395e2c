#pragma once

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "bench.hpp"
#include "raw/cuda.hpp"

namespace kiln::bench::startup {

/// The least that a warm start can do: read a cubin, load it and find saxpy. Returns the seconds.
inline double load_cubin_seconds(const raw::CudaApi& cuda, const std::string& file) {
  CUmodule module = nullptr;
  const double taken = seconds([&] {
    const int descriptor = ::open(file.c_str(), O_RDONLY | O_CLOEXEC);
    struct stat status{};
    KILN_RAW_CHECK(::fstat(descriptor, &status));
    std::string cubin(status.st_size, '\0');
    KILN_RAW_CHECK(::read(descriptor, cubin.data(), cubin.size()) != status.st_size);
    ::close(descriptor);
    CUfunction saxpy = nullptr;
    KILN_RAW_CHECK(cuda.cuModuleLoadData(&module, cubin.data()));
    KILN_RAW_CHECK(cuda.cuModuleGetFunction(&saxpy, module, "saxpy"));
  });
  KILN_RAW_CHECK(cuda.cuModuleUnload(module));
  return taken;
}

}  // namespace kiln::bench::startup
