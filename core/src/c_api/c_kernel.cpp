#include "c_api/convert.hpp"

using namespace kiln::c_api;

namespace {

static_assert(static_cast<int>(kiln::ParameterKind::sampler) == KILN_PARAMETER_SAMPLER &&
              static_cast<int>(kiln::Qualifier::restrict_pointer) == KILN_QUALIFIER_RESTRICT);

const kiln::Parameter& parameter_at(const kiln_kernel* kernel, size_t index) {
  const std::vector<kiln::Parameter>& parameters = KILN_REQUIRED(kernel)->kernel.parameters();
  if (index < parameters.size()) return parameters[index];
  throw kiln::Error(kiln::ErrorCode::not_found,
                    fmt::format("'{}' has no parameter {}: it takes {}", kernel->kernel.name(),
                                index, parameters.size()));
}

const std::string& code_of(const kiln_kernel* kernel) {
  const std::scoped_lock lock(KILN_REQUIRED(kernel)->code_mutex);
  if (!kernel->code) kernel->code = kernel->kernel.code();
  return *kernel->code;
}

}  // namespace

kiln_status kiln_kernel_name(const kiln_kernel* kernel, const char** name) {
  return giving(name, [&] { return KILN_REQUIRED(kernel)->kernel.name().c_str(); });
}

kiln_status kiln_kernel_id(const kiln_kernel* kernel, size_t* id) {
  return giving(id, [&] { return KILN_REQUIRED(kernel)->kernel.id(); });
}

kiln_status kiln_kernel_parameter_count(const kiln_kernel* kernel, size_t* count) {
  return giving(count, [&] { return KILN_REQUIRED(kernel)->kernel.parameters().size(); });
}

kiln_status kiln_kernel_parameter(const kiln_kernel* kernel, size_t index,
                                  kiln_parameter* parameter) {
  return giving(parameter, [&] { return to_c(parameter_at(kernel, index)); });
}

kiln_status kiln_kernel_fields(const kiln_kernel* kernel, size_t index,
                               kiln_struct_fields** fields) {
  return handing_over(fields, [&](Arena& arena) {
    const std::vector<kiln::StructField> all = KILN_REQUIRED(kernel)->kernel.fields(index);
    const auto field_to_c = [&](const kiln::StructField& field) {
      return kiln_struct_field{arena.text(field.name), to_c(field.type), field.offset, field.count,
                               field.depth};
    };
    return kiln_struct_fields{arena.array(all, field_to_c), all.size()};
  });
}

kiln_status kiln_kernel_parameter_name(const kiln_kernel* kernel, size_t index, const char** name) {
  return giving(name, [&] { return parameter_at(kernel, index).name.c_str(); });
}

kiln_status kiln_kernel_parameter_type(const kiln_kernel* kernel, size_t index, const char** type) {
  return giving(type, [&] { return parameter_at(kernel, index).type_name.c_str(); });
}

kiln_status kiln_kernel_max_group_size(const kiln_kernel* kernel, uint32_t* size) {
  return giving(size, [&] { return KILN_REQUIRED(kernel)->kernel.max_group_size(); });
}

kiln_status kiln_kernel_required_group_size(const kiln_kernel* kernel, uint32_t size[3]) {
  return guarded([&] {
    std::fill_n(KILN_REQUIRED(size), 3, 0);
    if (const auto fixed = KILN_REQUIRED(kernel)->kernel.required_group_size()) {
      std::ranges::copy(*fixed, size);
    }
  });
}

kiln_status kiln_kernel_local_memory(const kiln_kernel* kernel, uint64_t* bytes) {
  return giving(bytes, [&] { return KILN_REQUIRED(kernel)->kernel.local_memory(); });
}

kiln_status kiln_kernel_declared_type(const kiln_kernel* kernel, size_t index, char** type) {
  return handing_over(type, [&] { return KILN_REQUIRED(kernel)->kernel.declared_type(index); });
}

kiln_status kiln_kernel_has_qualifier(const kiln_kernel* kernel, size_t index,
                                      kiln_qualifier qualifier, int* has) {
  return giving(has, [&] {
    return KILN_REQUIRED(kernel)->kernel.has_qualifier(
        index, enum_from_c(qualifier, kiln::Qualifier::restrict_pointer, "kiln_qualifier"));
  });
}

kiln_status kiln_kernel_attributes(const kiln_kernel* kernel, char** attributes) {
  return handing_over(attributes, [&] { return KILN_REQUIRED(kernel)->kernel.attributes(); });
}

kiln_status kiln_kernel_private_memory(const kiln_kernel* kernel, uint64_t* bytes) {
  return giving(bytes, [&] { return KILN_REQUIRED(kernel)->kernel.private_memory(); });
}

kiln_status kiln_kernel_code(const kiln_kernel* kernel, const char** code) {
  return giving(code, [&] { return code_of(kernel).c_str(); });
}

kiln_status kiln_kernel_code_size(const kiln_kernel* kernel, size_t* size) {
  return giving(size, [&] { return code_of(kernel).size(); });
}

void kiln_kernel_release(kiln_kernel* kernel) { release(kernel); }
