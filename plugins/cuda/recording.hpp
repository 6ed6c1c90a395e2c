#pragma once

#include <mutex>

#include "queue.hpp"

namespace kiln::cuda {

class Recording final : public backend::Recording {
 public:
  Recording(CUcontext context, CUgraph graph);

  void launch(CUstream stream, std::uint64_t times);

 private:
  Owned<CUgraphExec> graph_;
  std::mutex mutex_;  // Graph objects are not thread-safe.
};

/// Captures its commands as a CUDA graph.
class RecordingQueue final : public Queue {
 public:
  explicit RecordingQueue(CUcontext context);
  ~RecordingQueue() override;

  std::unique_ptr<backend::Recording> end_recording() override;

 private:
  bool capturing_ = true;
};

}  // namespace kiln::cuda
