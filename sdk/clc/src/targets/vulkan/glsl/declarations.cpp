#include "targets/vulkan/glsl/declarations.hpp"
#include "targets/vulkan/argument_layout.hpp"
#include "targets/vulkan/glsl/images.hpp"
#include "targets/vulkan/glsl/spelling.hpp"

#include <llvm/ADT/StringSet.h>

namespace kiln::clc::vulkan {

using namespace llvm;

namespace {

/// `launch`: `GridArguments`, two addresses, and the argument block or its address.
std::string declare_push_constants(const ArgumentLayout& layout) {
  static_assert(backend::glsl_status_offset == 56 && backend::glsl_constants_offset == 64 &&
                backend::glsl_arguments_offset == 72);
  std::string arguments = layout.pushed() ? "" : "  uint64_t arguments;\n";
  for (unsigned at = 0; layout.pushed() && at < layout.size(); at += layout.member_size(at)) {
    arguments +=
        (layout.member_size(at) == 8 ? "  uint64_t " : "  uint ") + pushed_member(at) + ";\n";
  }
  return "layout(push_constant, scalar) uniform Launch {\n"
         "  u64vec3 first_id;\n"
         "  uvec3 first_group, groups;\n"
         "  uint dimensions, padding;\n"
         "  uint64_t status, constants;\n" +
         arguments + "} launch;\n";
}

std::string declare_place(const Place& place) {
  const std::string name = name_of(place);
  const std::string element = element_of(place);
  const std::string size = std::to_string(place.unit * place.lanes);
  const auto reference = [&](const char* qualifiers) {
    return "layout(buffer_reference, scalar, buffer_reference_align = " + size + ") " + qualifiers +
           "buffer " + name + " { " + element + " v; };\n";
  };
  const std::string shared_array = element + " " + name + "[local_bytes / " + size + "];";
  switch (place.storage) {
    case Place::Storage::global:
      return reference("");
    case Place::Storage::coherent_global:
      return reference("coherent ");
    case Place::Storage::volatile_global:
      return reference("volatile ");
    case Place::Storage::read_only_global:
      return reference("restrict readonly ");
    case Place::Storage::local_view:
      return "layout(scalar) shared Local_" + element + " { " + shared_array + " };\n";
    case Place::Storage::local_words:
      return "shared " + shared_array + "\n";
    case Place::Storage::private_array:
      return "";
  }
  llvm_unreachable("every storage is handled");
}

}  // namespace

std::vector<std::string> declare_private_arrays(const Function& kernel) {
  const std::vector<std::uint64_t> words = private_arrays(kernel);
  std::vector<std::string> lines(words.size());
  for (const Instruction& instruction : instructions(kernel)) {
    const std::optional<Place> place = place_of(instruction);
    if (!place || place->storage != Place::Storage::private_array) continue;
    lines[place->array] = element_of(*place) + " " + name_of(*place) + "[" +
                          std::to_string(words[place->array]) + "];";
  }
  std::erase(lines, "");
  return lines;
}

std::string declarations(const Program& program, const backend::KernelInfo& kernel) {
  const Function& function = program.function(kernel);
  std::string text = declare_push_constants(ArgumentLayout(program, kernel));
  for (const Argument& argument : function.args()) {
    if (argument.onlyReadsMemory()) text += backend::glsl_read_only_line(argument.getArgNo());
  }
  if (has_mark(function, Mark::uses_channel)) text += backend::glsl_channel_line;
  StringSet<> declared;
  for (const Instruction& instruction : instructions(function)) {
    const std::optional<Place> place = place_of(instruction);
    if (place && declared.insert(name_of(*place)).second) text += declare_place(*place);
    const std::optional<ImageView> image = image_of(instruction);
    if (image && declared.insert(name_of(*image)).second) text += declare_image(*image);
  }
  return text +
         (has_mark(function, Mark::one_row)
              ? "layout(local_size_x_id = 4) in;\n"
              : "layout(local_size_x_id = 0, local_size_y_id = 1, local_size_z_id = 2) in;\n");
}

}  // namespace kiln::clc::vulkan
