// Programs that are compiled ahead of time.
#include <kiln/target.hpp>

#include "host_bytes.hpp"
#include "module.hpp"

namespace kiln::python {
namespace {

py::list programs_of(const Bundle& bundle) {
  py::list programs;
  for (const auto& [name, language, defines, targets, kernels] : bundle.programs()) {
    py::dict macros;
    for (const auto& [macro, value] : defines) macros[text(macro)] = text(value);
    programs.append(py::make_tuple(text(name), language, macros, targets, kernels));
  }
  return programs;
}

/// None if `target` selects a device.
py::object build_for_target(const Source& source, const std::string& target) {
  const auto built = call_unlocked([&] { return TargetProgram::build(source, target); });
  if (!built) return py::none();
  py::list kernels;
  for (std::size_t id = 0; id < built->kernel_count(); ++id) {
    py::list parameters;
    for (const auto& [name, type_name, kind, type] : built->parameters(id)) {
      parameters.append(
          py::make_tuple(text(name), text(type_name), static_cast<int>(kind), type, py::list()));
    }
    const std::string code = call_unlocked([&] { return built->code(id); });
    kernels.append(py::make_tuple(text(built->kernel_name(id)), parameters, built->local_memory(id),
                                  text(code)));
  }
  py::list explanation;
  for (const std::string& line : built->explanation()) explanation.append(text(line));
  return py::make_tuple(kernels, text(built->name()), built->target(), to_string(built->origin()),
                        text(built->log()), explanation, built->variable_names());
}

}  // namespace

void bind_bundles(py::module_& module) {
  define_handle<Bundle>(module);
  module.def("empty_bundle", [] { return Bundle(); });
  module.def(
      "load_bundle", [](const std::string& file) { return Bundle::load(file); }, without_gil);
  module.def(
      "parse_bundle",
      [](HostBytes bytes) {
        return Bundle::from_bytes({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
      },
      without_gil);
  module.def(
      "bundle_with",
      [](Bundle bundle, const Source& source, const std::optional<Device>& device,
         const std::string& target) {
        return device ? bundle.add(source, *device) : bundle.add(source, target);
      },
      without_gil);
  module.def("bundle_bytes", [](const Bundle& bundle) { return py::bytes(bundle.bytes()); });
  module.def(
      "save_bundle", [](const Bundle& bundle, const std::string& file) { bundle.save(file); },
      without_gil);
  module.def("bundled_programs", programs_of);
  module.def(
      "build_bundled",
      [](const Bundle& bundle, const Device& device, const std::optional<Source>& source,
         const std::string& name, const std::vector<Source::Pair>& defines) {
        return source ? bundle.build(device, *source) : bundle.build(device, name, defines);
      },
      without_gil);
  module.def("build_for_target", build_for_target);
}

}  // namespace kiln::python
