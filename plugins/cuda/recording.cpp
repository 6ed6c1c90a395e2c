#include "recording.hpp"

#include "buffer.hpp"
#include "transfer.hpp"

namespace kiln::cuda {

Graph::Graph(CUcontext context)
    : handle(context, api.cuGraphDestroy, "cuGraphCreate",
             [](CUgraph* made) { return api.cuGraphCreate(made, 0); }) {}

Recording::Recording(std::unique_ptr<const Graph> graph, const TrapWatch& traps)
    : graph_(std::move(graph)),
      executable_(graph_->handle.context(), api.cuGraphExecDestroy, "cuGraphInstantiate",
                  [&](CUgraphExec* made) {
                    return api.cuGraphInstantiateWithFlags(made, graph_->handle.get(), 0);
                  }) {
  traps_.add(traps);
}

void Recording::launch(CUstream stream, std::uint64_t times) {
  const std::scoped_lock lock(mutex_);
  for (; times > 0; --times) check(api.cuGraphLaunch(executable_.get(), stream), "cuGraphLaunch");
}

bool Recording::update_launch(std::uint64_t index, const backend::Launch& launch) {
  const InContext scope(executable_.context());
  auto node = graph_->launches[index].begin();
  backend::from_handle<Kernel>(launch.kernel)
      .describe_nodes(launch, parameters_, [&](const CUDA_KERNEL_NODE_PARAMS& changed) {
        check(api.cuGraphExecKernelNodeSetParams(executable_.get(), *node++, &changed),
              "cuGraphExecKernelNodeSetParams");
      });
  return true;
}

RecordingQueue::RecordingQueue(CUcontext context)
    : Queue(context, nullptr), graph_(std::make_unique<Graph>(context)) {}

template <class Function, class... Details>
void RecordingQueue::append(const char* call, Function add_node, Details... details) {
  const InContext scope(context());
  const bool follows = last_ != nullptr;
  CUgraphNode node = nullptr;
  check(add_node(&node, graph_->handle.get(), follows ? &last_ : nullptr, follows ? 1 : 0,
                 details...),
        call);
  last_ = node;
}

void RecordingQueue::launch(const backend::Launch& launch) {
  std::vector<CUgraphNode>& nodes = graph_->launches.emplace_back();
  watch_kernel(launch).describe_nodes(
      launch, parameters(), [&](const CUDA_KERNEL_NODE_PARAMS& node) {
        append("cuGraphAddKernelNode", api.cuGraphAddKernelNode, &node);
        nodes.push_back(last_);
      });
}

void RecordingQueue::write(backend::Buffer& to, std::uint64_t offset, const void* from,
                           std::uint64_t bytes) {
  append_copy(reinterpret_cast<CUdeviceptr>(from), address_of(to) + offset, bytes);
}

void RecordingQueue::read(backend::Buffer& from, std::uint64_t offset, void* to,
                          std::uint64_t bytes) {
  append_copy(address_of(from) + offset, reinterpret_cast<CUdeviceptr>(to), bytes);
}

void RecordingQueue::copy(backend::Buffer& from, std::uint64_t from_offset, backend::Buffer& to,
                          std::uint64_t to_offset, std::uint64_t bytes) {
  append_copy(address_of(from) + from_offset, address_of(to) + to_offset, bytes);
}

void RecordingQueue::append_copy(CUdeviceptr from, CUdeviceptr to, std::uint64_t bytes) {
  CUDA_MEMCPY3D node{};
  node.srcMemoryType = node.dstMemoryType = CU_MEMORYTYPE_UNIFIED;
  node.srcDevice = from;
  node.dstDevice = to;
  node.WidthInBytes = bytes;
  node.Height = node.Depth = 1;
  append("cuGraphAddMemcpyNode", api.cuGraphAddMemcpyNode, &node, context());
}

void RecordingQueue::fill(backend::Buffer& to, std::uint64_t offset, std::uint64_t bytes,
                          std::uint32_t pattern, std::uint32_t width) {
  const CUDA_MEMSET_NODE_PARAMS node{.dst = address_of(to) + offset,
                                     .value = pattern & (UINT32_MAX >> (32 - 8 * width)),
                                     .elementSize = width,
                                     .width = bytes / width,
                                     .height = 1};
  append("cuGraphAddMemsetNode", api.cuGraphAddMemsetNode, &node, context());
}

bool RecordingQueue::transfer(const backend::Transfer& transfer) {
  return for_each_copy(transfer, [&](const CUDA_MEMCPY3D& node) {
    append("cuGraphAddMemcpyNode", api.cuGraphAddMemcpyNode, &node, context());
  });
}

std::unique_ptr<backend::Recording> RecordingQueue::end_recording() {
  return std::make_unique<Recording>(std::move(graph_), traps());
}

}  // namespace kiln::cuda
