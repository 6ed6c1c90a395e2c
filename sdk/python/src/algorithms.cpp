// The parallel algorithms, which are a library apart from libkiln and so may be absent.
#include "module.hpp"

#ifdef KILN_HAS_ALGORITHMS
#include <kiln/algorithms.hpp>

namespace kiln::python {
namespace {

/// `kiln.Operator`.
using OperatorText = std::tuple<std::string, std::string, std::string>;

OperatorText operator_text(const Operator& op) {
  return {op.expression, op.initial, op.definitions};
}

template <void (*algorithm)(const Queue&, const RawBuffer&, const RawBuffer&, const Operator&)>
void with_operator(const Queue& queue, const RawBuffer& values, const RawBuffer& out,
                   const OperatorText& op) {
  algorithm(queue, values, out, std::make_from_tuple<Operator>(op));
}

void sort_buffers(const Queue& queue, const RawBuffer& keys,
                  const std::optional<RawBuffer>& values) {
  values ? kiln::sort(queue, keys, *values) : kiln::sort(queue, keys);
}

void compact_buffer(const Queue& queue, const RawBuffer& values, const RawBuffer& kept,
                    const RawBuffer& count, const std::variant<RawBuffer, std::string>& keep,
                    const std::string& definitions) {
  const auto counter = count.as<std::uint32_t>();
  if (const auto* flags = std::get_if<RawBuffer>(&keep)) {
    return kiln::compact(queue, values, kept, counter, *flags);
  }
  kiln::compact(queue, values, kept, counter, Predicate(std::get<std::string>(keep), definitions));
}

}  // namespace

void bind_algorithms(py::module_& module) {
  py::module_ algorithms = module.def_submodule("algorithms");
  algorithms.attr("operators") =
      std::map<std::string, OperatorText>{{"sum", operator_text(Operator::sum())},
                                          {"min", operator_text(Operator::minimum())},
                                          {"max", operator_text(Operator::maximum())}};
  algorithms.def("reduce", with_operator<kiln::reduce>, without_gil);
  algorithms.def("inclusive_scan", with_operator<kiln::inclusive_scan>, without_gil);
  algorithms.def("exclusive_scan", with_operator<kiln::exclusive_scan>, without_gil);
  algorithms.def("sort", sort_buffers, without_gil);
  algorithms.def("compact", compact_buffer, without_gil);
}

}  // namespace kiln::python

#else

void kiln::python::bind_algorithms(py::module_& module) { module.attr("algorithms") = py::none(); }

#endif
