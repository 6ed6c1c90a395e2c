#pragma once

#include <mutex>

#include "queue.hpp"

namespace kiln::cuda {

/// A graph, and the nodes of each of its launches: one, unless its grid is split.
struct Graph {
  explicit Graph(CUcontext context);

  Owned<CUgraph> handle;
  std::vector<std::vector<CUgraphNode>> launches;
};

class Recording final : public backend::Recording {
 public:
  Recording(std::unique_ptr<const Graph> graph, const TrapWatch& traps);

  [[nodiscard]] const TrapWatch& traps() const { return traps_; }
  void launch(CUstream stream, std::uint64_t times);
  /// The driver leaves the graph's launches that are queued or running as they were.
  bool update_launch(std::uint64_t index, const backend::Launch& launch) override;

 private:
  std::unique_ptr<const Graph> graph_;  // An update names a node of it.
  Owned<CUgraphExec> executable_;
  std::mutex mutex_;  // Graph objects are not thread-safe.
  LaunchParameters parameters_{{}, {}};
  TrapWatch traps_;
};

/// Builds a CUDA graph from its commands, each node after the one before. It captures no stream:
/// meanwhile, no other thread could synchronise the context, as PyTorch does.
class RecordingQueue final : public Queue {
 public:
  explicit RecordingQueue(CUcontext context);

  void launch(const backend::Launch& launch) override;
  void write(backend::Buffer& to, std::uint64_t offset, const void* from,
             std::uint64_t bytes) override;
  void read(backend::Buffer& from, std::uint64_t offset, void* to, std::uint64_t bytes) override;
  void copy(backend::Buffer& from, std::uint64_t from_offset, backend::Buffer& to,
            std::uint64_t to_offset, std::uint64_t bytes) override;
  void fill(backend::Buffer& to, std::uint64_t offset, std::uint64_t bytes, std::uint32_t pattern,
            std::uint32_t width) override;
  bool transfer(const backend::Transfer& transfer) override;
  std::unique_ptr<backend::Recording> end_recording() override;

 private:
  /// Calls a `cuGraphAdd...Node` function, whose last parameters `details` are.
  template <class Function, class... Details>
  void append(const char* call, Function add_node, Details... details);
  /// Each address is of the device's memory or of pinned memory.
  void append_copy(CUdeviceptr from, CUdeviceptr to, std::uint64_t bytes);

  std::unique_ptr<Graph> graph_;
  CUgraphNode last_ = nullptr;
};

}  // namespace kiln::cuda
