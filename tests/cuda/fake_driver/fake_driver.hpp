#pragma once

#include <cuda.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

// A stand-in for libcuda, with one GPU whose memory is the host's. It refuses what the driver API's
// reference forbids, and does all work at once. It runs no kernel: a test plays that part.
namespace kiln::test::fake {

struct Array {
  CUDA_ARRAY3D_DESCRIPTOR descriptor;
  std::size_t texel_bytes;
  std::vector<std::byte> bytes;
};

/// What a `CUtexObject` points to. A `CUsurfObject` points to its `Array`.
struct Texture {
  CUDA_RESOURCE_DESC resource;
  CUDA_TEXTURE_DESC sampling;
};

struct Launch {
  CUfunction function;
  void** parameters;

  template <class T>
  [[nodiscard]] const T& parameter(std::size_t index) const {
    return *static_cast<const T*>(parameters[index]);
  }
  /// The memory of a variable in the kernel's module.
  [[nodiscard]] void* variable(std::string_view symbol) const;
};

/// Called in place of each kernel.
std::function<void(const Launch&)>& kernel_body();

/// Arrays, texture objects and surface objects that have not been destroyed.
int live_image_objects();

/// Counts the copies of runs to and from the host.
struct HostCopies {
  int pinned = 0;
  int ordinary = 0;
};
HostCopies& host_copies();

/// Counts what is done with executable graphs.
struct GraphCalls {
  int instantiated = 0;
  int launched = 0;
  int updated_nodes = 0;
  bool refuses_updates = false;  ///< For a test to set.
};
GraphCalls& graph_calls();

/// Adds the line `CALL STREAM OBJECT` to the log, if that has been started.
void note_call(std::string_view call, CUstream stream, std::uint64_t object = 0);

// Python calls these.
extern "C" {
/// Starts the log, and gives its lines since the last call: `work` on a stream, a `mark` of an
/// event and a `wait` for one, and the host seeing a stream `finish` or an event `done`.
const char* take_calls();
/// While the GPU is busy, `cuEventQuery` finds new events pending.
void set_busy(bool is_busy);
}

}  // namespace kiln::test::fake
