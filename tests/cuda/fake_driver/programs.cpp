// Modules, launches and graphs.
#include <elf.h>
#include <nvJitLink.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <deque>
#include <map>
#include <span>
#include <string>

#include "fake_driver.hpp"

// The driver API leaves these types for the driver to define.
struct CUlinkState_st {
  nvJitLinkHandle linker = nullptr;
  std::string cubin;
};
struct CUfunc_st {
  CUmodule module;
  std::map<std::size_t, std::size_t> parameter_bytes;  ///< By index.
};
struct CUmod_st {
  std::map<std::string, std::vector<std::byte>> variables;
  std::map<std::string, CUfunc_st> functions;
};
struct CUgraphNode_st {
  std::size_t index;
};
struct CUgraphExec_st {
  std::vector<std::function<CUresult()>> nodes;
};
struct CUgraph_st : CUgraphExec_st {
  std::deque<CUgraphNode_st> handles;
};

namespace fake = kiln::test::fake;

namespace {

template <class Object>
CUresult destroy(Object* object) {
  delete object;
  return CUDA_SUCCESS;
}

CUresult status_of(nvJitLinkResult result) {
  return result == NVJITLINK_SUCCESS ? CUDA_SUCCESS : CUDA_ERROR_INVALID_PTX;
}

CUresult add_node(CUgraphNode* node, CUgraph graph, std::function<CUresult()> work) {
  *node = &graph->handles.emplace_back(CUgraphNode_st{graph->nodes.size()});
  graph->nodes.push_back(std::move(work));
  return CUDA_SUCCESS;
}

CUresult run_kernel(CUfunction function, void** parameters) {
  if (fake::kernel_body()) fake::kernel_body()({function, parameters});
  return CUDA_SUCCESS;
}

/// Copies the parameters, as a graph does.
std::function<CUresult()> kernel_node(const CUDA_KERNEL_NODE_PARAMS& launch) {
  std::vector<std::vector<std::byte>> values;
  for (const auto& [index, bytes] : launch.func->parameter_bytes) {
    const auto* value = static_cast<const std::byte*>(launch.kernelParams[index]);
    values.emplace_back(value, value + bytes);
  }
  return [function = launch.func, values]() mutable {
    std::vector<void*> parameters(values.size());
    std::ranges::transform(values, parameters.begin(), [](auto& value) { return value.data(); });
    return run_kernel(function, parameters.data());
  };
}

/// Reads a kernel's section `.nv.info.NAME`: attributes, of which one kind describes a parameter.
void find_parameters(std::span<const std::byte> info, CUfunc_st& function) {
  struct Attribute {
    std::uint8_t format, kind;
    std::uint16_t bytes;
  };
  struct Parameter {
    std::uint32_t symbol;
    std::uint16_t index, offset;
    std::uint32_t flags : 18, bytes : 14;
  };
  constexpr std::uint8_t sized_format = 4;
  constexpr std::uint8_t parameter_kind = 0x17;
  while (!info.empty()) {
    Attribute attribute{};
    std::memcpy(&attribute, info.data(), sizeof attribute);
    info = info.subspan(sizeof attribute);
    if (attribute.format != sized_format) continue;
    if (attribute.kind == parameter_kind) {
      Parameter parameter{};
      std::memcpy(&parameter, info.data(), sizeof parameter);
      function.parameter_bytes[parameter.index] = parameter.bytes;
    }
    info = info.subspan(attribute.bytes);
  }
}

}  // namespace

fake::GraphCalls& fake::graph_calls() {
  static GraphCalls calls;
  return calls;
}

std::function<void(const fake::Launch&)>& fake::kernel_body() {
  static std::function<void(const Launch&)> body;
  return body;
}

void* fake::Launch::variable(std::string_view symbol) const {
  return function->module->variables.at(std::string(symbol)).data();
}

CUresult cuLinkCreate(unsigned, CUjit_option*, void**, CUlinkState* state) {
  const char* option = "-arch=sm_90";
  *state = new CUlinkState_st;
  return status_of(nvJitLinkCreate(&(*state)->linker, 1, &option));
}
CUresult cuLinkAddData(CUlinkState state, CUjitInputType, void* ptx, std::size_t size,
                       const char* name, unsigned, CUjit_option*, void**) {
  return status_of(nvJitLinkAddData(state->linker, NVJITLINK_INPUT_PTX, ptx, size, name));
}
CUresult cuLinkComplete(CUlinkState state, void** cubin, std::size_t* size) {
  if (nvJitLinkComplete(state->linker) != NVJITLINK_SUCCESS) return CUDA_ERROR_INVALID_PTX;
  nvJitLinkGetLinkedCubinSize(state->linker, size);
  state->cubin.resize(*size);
  *cubin = state->cubin.data();
  return status_of(nvJitLinkGetLinkedCubin(state->linker, *cubin));
}
CUresult cuLinkDestroy(CUlinkState state) {
  nvJitLinkDestroy(&state->linker);
  return destroy(state);
}

CUresult cuModuleLoadData(CUmodule* module, const void* cubin) {
  const auto* file = static_cast<const std::byte*>(cubin);
  const auto& header = *static_cast<const Elf64_Ehdr*>(cubin);
  const std::span sections(reinterpret_cast<const Elf64_Shdr*>(file + header.e_shoff),
                           header.e_shnum);
  *module = new CUmod_st;
  const auto* titles = reinterpret_cast<const char*>(file + sections[header.e_shstrndx].sh_offset);
  for (const Elf64_Shdr& table : sections) {
    constexpr std::string_view info = ".nv.info.";
    if (const std::string title = titles + table.sh_name; title.starts_with(info)) {
      find_parameters({file + table.sh_offset, table.sh_size},
                      (*module)->functions[title.substr(info.size())]);
    }
    if (table.sh_type != SHT_SYMTAB) continue;
    const auto* names = reinterpret_cast<const char*>(file + sections[table.sh_link].sh_offset);
    for (const Elf64_Sym& symbol :
         std::span(reinterpret_cast<const Elf64_Sym*>(file + table.sh_offset),
                   table.sh_size / sizeof(Elf64_Sym))) {
      if (ELF64_ST_TYPE(symbol.st_info) != STT_OBJECT || symbol.st_shndx == SHN_UNDEF) continue;
      const Elf64_Shdr& home = sections[symbol.st_shndx];
      std::vector<std::byte>& bytes = (*module)->variables[names + symbol.st_name];
      bytes.resize(symbol.st_size);
      if (home.sh_type != SHT_PROGBITS) continue;
      std::copy_n(file + home.sh_offset + symbol.st_value, bytes.size(), bytes.begin());
    }
  }
  return CUDA_SUCCESS;
}
CUresult cuModuleUnload(CUmodule module) { return destroy(module); }
CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* symbol) {
  *function = &module->functions[symbol];
  (*function)->module = module;
  return CUDA_SUCCESS;
}
CUresult cuModuleGetGlobal(CUdeviceptr* address, std::size_t* bytes, CUmodule module,
                           const char* symbol) {
  const auto found = module->variables.find(symbol);
  if (found == module->variables.end()) return CUDA_ERROR_NOT_FOUND;
  *address = reinterpret_cast<CUdeviceptr>(found->second.data());
  *bytes = found->second.size();
  return CUDA_SUCCESS;
}

CUresult cuFuncGetAttribute(int* value, CUfunction_attribute, CUfunction) {
  *value = 1024;
  return CUDA_SUCCESS;
}
CUresult cuFuncSetAttribute(CUfunction, CUfunction_attribute, int) { return CUDA_SUCCESS; }
CUresult cuLaunchKernel(CUfunction function, unsigned, unsigned, unsigned, unsigned, unsigned,
                        unsigned, unsigned, CUstream stream, void** parameters, void**) {
  fake::note_call("work", stream);
  return run_kernel(function, parameters);
}

CUresult cuGraphCreate(CUgraph* graph, unsigned) {
  *graph = new CUgraph_st;
  return CUDA_SUCCESS;
}
CUresult cuGraphAddKernelNode(CUgraphNode* node, CUgraph graph, const CUgraphNode*, std::size_t,
                              const CUDA_KERNEL_NODE_PARAMS* launch) {
  return add_node(node, graph, kernel_node(*launch));
}
CUresult cuGraphAddMemcpyNode(CUgraphNode* node, CUgraph graph, const CUgraphNode*, std::size_t,
                              const CUDA_MEMCPY3D* copy, CUcontext) {
  return add_node(node, graph, [copy = *copy] { return cuMemcpy3DAsync(&copy, nullptr); });
}
CUresult cuGraphAddMemsetNode(CUgraphNode* node, CUgraph graph, const CUgraphNode*, std::size_t,
                              const CUDA_MEMSET_NODE_PARAMS* fill, CUcontext) {
  return add_node(node, graph, [fill = *fill] {
    return fill.elementSize == 4   ? cuMemsetD32Async(fill.dst, fill.value, fill.width, nullptr)
           : fill.elementSize == 2 ? cuMemsetD16Async(fill.dst, fill.value, fill.width, nullptr)
                                   : cuMemsetD8Async(fill.dst, fill.value, fill.width, nullptr);
  });
}
CUresult cuGraphInstantiateWithFlags(CUgraphExec* made, CUgraph graph, unsigned long long) {
  ++fake::graph_calls().instantiated;
  *made = new CUgraphExec_st{graph->nodes};
  return CUDA_SUCCESS;
}
CUresult cuGraphExecKernelNodeSetParams(CUgraphExec graph, CUgraphNode node,
                                        const CUDA_KERNEL_NODE_PARAMS* launch) {
  if (fake::graph_calls().refuses_updates) return CUDA_ERROR_INVALID_VALUE;
  ++fake::graph_calls().updated_nodes;
  graph->nodes.at(node->index) = kernel_node(*launch);
  return CUDA_SUCCESS;
}
CUresult cuGraphLaunch(CUgraphExec graph, CUstream stream) {
  fake::note_call("work", stream);
  ++fake::graph_calls().launched;
  for (const auto& node : graph->nodes) {
    if (const CUresult status = node(); status != CUDA_SUCCESS) return status;
  }
  return CUDA_SUCCESS;
}
CUresult cuGraphDestroy(CUgraph graph) { return destroy(graph); }
CUresult cuGraphExecDestroy(CUgraphExec graph) { return destroy(graph); }
