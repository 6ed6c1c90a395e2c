// What a kernel's source says of it, beyond what a launch needs.
#include <fmt/format.h>

#include <kiln/backend/declaration.hpp>

#include "base/handle_internals.hpp"
#include "device/program/loaded_program.hpp"

namespace kiln {
namespace {

std::optional<backend::Declaration> kept_declaration(const Kernel& kernel) {
  const std::string& encoded = detail::HandleInternals::state(kernel)->info.declaration;
  return encoded.empty() ? std::nullopt : std::optional(backend::Declaration::decode(encoded));
}

backend::Declaration declaration_in(const Kernel& kernel) {
  const std::optional<backend::Declaration> kept = kept_declaration(kernel);
  if (kept && !kept->only_for_fields) return *kept;
  throw Error(ErrorCode::unsupported,
              fmt::format("the declaration of '{}' was not kept; build OpenCL C with the option {}",
                          kernel.name(), backend::declaration_option));
}

void check_parameter_index(const Kernel& kernel, std::size_t index, std::size_t count) {
  if (index < count) return;
  throw Error(ErrorCode::not_found,
              fmt::format("'{}' has no parameter {}: it takes {}", kernel.name(), index, count));
}

backend::Declaration::Parameter declared_parameter(const Kernel& kernel, std::size_t index) {
  const auto parameters = declaration_in(kernel).parameters;
  check_parameter_index(kernel, index, parameters.size());
  return parameters[index];
}

}  // namespace

std::string Kernel::declared_type(std::size_t index) const {
  return declared_parameter(*this, index).type;
}

bool Kernel::has_qualifier(std::size_t index, Qualifier qualifier) const {
  return (declared_parameter(*this, index).qualifiers >> static_cast<int>(qualifier) & 1) != 0;
}

std::vector<StructField> Kernel::fields(std::size_t index) const {
  check_parameter_index(*this, index, parameters().size());
  const std::optional<backend::Declaration> kept = kept_declaration(*this);
  if (!kept || index >= kept->parameters.size()) return {};
  return kept->parameters[index].fields;
}

std::string Kernel::attributes() const { return declaration_in(*this).attributes; }

std::uint64_t Kernel::private_memory() const { return declaration_in(*this).private_memory; }

}  // namespace kiln
