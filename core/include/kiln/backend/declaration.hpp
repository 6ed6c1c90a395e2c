#pragma once

#include <cstdint>
#include <kiln/backend/binary.hpp>
#include <string>
#include <vector>

namespace kiln::backend {

/// The option that makes `kiln-clc` fill in `KernelInfo::declaration` for every kernel. Without it,
/// only those that take a struct have one.
inline constexpr std::string_view declaration_option = "-cl-kernel-arg-info";

/// What an OpenCL C kernel's source says beyond what a launch needs. Cache entries and bundles hold
/// it, so it grows only at its end, and a reader leaves the rest.
struct Declaration {
  struct Parameter {
    std::string type;
    std::uint64_t qualifiers = 0;  ///< Bit N is for the `kiln::Qualifier` whose number is N.
    std::vector<StructField> fields;
  };

  std::vector<Parameter> parameters;
  std::string attributes;
  std::uint64_t private_memory = 0;
  bool only_for_fields = false;  ///< The build did not ask for it, and the core tells nothing else.

  /// The encoding of one that has only each parameter's fields; empty if there are none.
  static std::string encode_fields(const std::vector<std::vector<StructField>>& each) {
    Declaration declaration{.only_for_fields = true};
    bool has_any = false;
    for (const std::vector<StructField>& fields : each) {
      declaration.parameters.push_back({.fields = fields});
      has_any |= !fields.empty();
    }
    return has_any ? declaration.encode() : "";
  }

  [[nodiscard]] std::string encode() const {
    WireWriter out;
    out.number(parameters.size());
    for (const Parameter& parameter : parameters) {
      out.bytes(parameter.type).number(parameter.qualifiers);
    }
    out.bytes(attributes).number(private_memory).number(only_for_fields);
    for (const Parameter& parameter : parameters) {
      out.number(parameter.fields.size());
      for (const StructField& field : parameter.fields) {
        write_type(out.bytes(field.name), field.type);
        out.number(field.offset).number(field.count).number(field.depth);
      }
    }
    return out.take();
  }

  /// Throws `ErrorCode::bad_format`.
  static Declaration decode(std::string_view encoded) {
    WireReader in(encoded);
    Declaration declaration;
    for (std::uint64_t left = in.count(); left > 0; --left) {
      declaration.parameters.push_back({std::string(in.bytes()), in.number()});
    }
    declaration.attributes = in.bytes();
    declaration.private_memory = in.number();
    if (in.at_end()) return declaration;  // From before the fields were added.
    declaration.only_for_fields = in.number() != 0;
    for (Parameter& parameter : declaration.parameters) {
      for (std::uint64_t left = in.count(); left > 0; --left) {
        parameter.fields.push_back({std::string(in.bytes()), read_type(in), in.number(),
                                    in.number(),
                                    static_cast<std::uint32_t>(in.number(UINT32_MAX))});
      }
    }
    return declaration;
  }
};

}  // namespace kiln::backend
