#include "recording.hpp"

namespace kiln::cuda {

Recording::Recording(CUcontext context, CUgraph graph)
    : graph_(context, api.cuGraphExecDestroy, "cuGraphInstantiate",
             [&](CUgraphExec* made) { return api.cuGraphInstantiateWithFlags(made, graph, 0); }) {}

void Recording::launch(CUstream stream, std::uint64_t times) {
  const std::scoped_lock lock(mutex_);
  for (; times > 0; --times) check(api.cuGraphLaunch(graph_.get(), stream), "cuGraphLaunch");
}

RecordingQueue::RecordingQueue(CUcontext context) : Queue(context) {
  const InContext scope(context);
  // Relaxed, so that other threads may allocate and wait meanwhile.
  check(api.cuStreamBeginCapture(stream(), CU_STREAM_CAPTURE_MODE_RELAXED), "cuStreamBeginCapture");
}

RecordingQueue::~RecordingQueue() {
  if (!capturing_) return;
  const InContext scope(context());
  CUgraph unfinished = nullptr;
  if (api.cuStreamEndCapture(stream(), &unfinished) == CUDA_SUCCESS) api.cuGraphDestroy(unfinished);
}

std::unique_ptr<backend::Recording> RecordingQueue::end_recording() {
  capturing_ = false;
  const Owned<CUgraph> graph(context(), api.cuGraphDestroy, "cuStreamEndCapture",
                             [&](CUgraph* made) { return api.cuStreamEndCapture(stream(), made); });
  return std::make_unique<Recording>(context(), graph.get());
}

}  // namespace kiln::cuda
