#include <kiln/source_files.hpp>

#include "module.hpp"

namespace kiln::python {
namespace {

using Texts = std::vector<std::string>;
using TextPairs = std::vector<Source::Pair>;

/// `source` with more pieces and settings. A piece with no text is a file.
Source extended(const std::optional<Source>& base,
                const std::vector<std::pair<std::string, std::optional<std::string>>>& pieces,
                const TextPairs& defines, const TextPairs& headers, const Texts& folders,
                const Texts& options, const Texts& expressions, bool debug, int checks,
                const std::string& name, const std::string& language) {
  Source source = base.value_or(Source());
  for (const auto& [piece, contents] : pieces) {
    contents ? source.add_string(*contents, piece) : source.add_file(piece);
  }
  for (const auto& [macro, value] : defines) source.define(macro, value);
  for (const auto& [header, contents] : headers) source.header(header, contents);
  for (const std::string& folder : folders) source.include_folder(folder);
  for (const std::string& option : options) source.option(option);
  for (const std::string& expression : expressions) source.name_expression(expression);
  if (debug) source.debug();
  if (checks != 0) source.check(static_cast<Checks>(checks));
  if (!name.empty()) source.name(name);
  if (!language.empty()) source.language(language);
  return source;
}

py::list parameter_list(const Kernel& kernel) {
  py::list parameters;
  for (const Parameter& parameter : kernel.parameters()) {
    py::list fields;
    for (const StructField& field : kernel.fields(parameters.size())) {
      fields.append(
          py::make_tuple(text(field.name), field.type, field.offset, field.count, field.depth));
    }
    parameters.append(py::make_tuple(text(parameter.name), text(parameter.type_name),
                                     static_cast<int>(parameter.kind), parameter.type, fields));
  }
  return parameters;
}

void bind_building(py::module_& module) {
  define_handle<Source>(module);
  module.def("make_source", extended);
  module.def("source_facts", [](const Source& source) {
    return py::make_tuple(text(source.name()), text(source.language()));
  });
  module.def("files_of", [](const Source& source) {
    const auto files = call_unlocked([&] { return files_of(source); });
    py::list names;
    for (const std::filesystem::path& file : files) names.append(py::bytes(file.native()));
    return names;
  });
  module.def("build", &Device::build, without_gil);
  module.def("find_cached", &Device::find_cached, without_gil);
  module.def(
      "build_all",
      [](const Device& device, const std::vector<Source>& all) { return device.build_all(all); },
      without_gil);
  module.def("clear_memory_cache", &Device::clear_memory_cache, without_gil);
  module.def("self_contained", self_contained, without_gil);
  module.def("check_unit", [](const Device& device, const Source& unit) {
    const std::string log = call_unlocked([&] { return check_unit(device, unit); });
    return text(log);
  });
  module.def(
      "link",
      [](const Device& device, const std::vector<Source>& units) { return link(device, units); },
      without_gil);
}

}  // namespace

void bind_programs(py::module_& module) {
  bind_building(module);

  define_handle<Program>(module);
  module.def("program_device", &Program::device);
  module.def("program_facts", [](const Program& program) {
    py::list explanation;
    for (const std::string& line : program.explanation()) explanation.append(text(line));
    return py::make_tuple(text(program.name()), to_string(program.origin()),
                          to_string(program.checks()), text(program.log()), explanation,
                          program.kernel_count(), program.variable_names());
  });
  module.def("kernel_named",
             [](const Program& program, std::string_view name) { return program.kernel(name); });
  module.def("kernel_numbered",
             [](const Program& program, std::size_t id) { return program.kernel(id); });
  module.def(
      "variable",
      [](const Program& program, std::string_view name) { return program.variable(name); },
      without_gil);

  module.def("kernel_identity",
             [](const Kernel& kernel) { return reinterpret_cast<std::uintptr_t>(&kernel.name()); });
  module.def("kernel_facts", [](const Kernel& kernel) {
    return py::make_tuple(text(kernel.name()), kernel.id(), parameter_list(kernel),
                          kernel.max_group_size(), kernel.required_group_size(),
                          kernel.local_memory());
  });
  module.def("kernel_code", [](const Kernel& kernel) {
    const std::string code = call_unlocked([&] { return kernel.code(); });
    return py::bytes(code);
  });
  module.def("declared_type", &Kernel::declared_type);
  module.def("has_qualifier", [](const Kernel& kernel, std::size_t index, std::uint32_t which) {
    return kernel.has_qualifier(index, Qualifier{which});
  });
  module.def("kernel_attributes", &Kernel::attributes);
  module.def("private_memory", &Kernel::private_memory);
}

}  // namespace kiln::python
