# Script behind kiln_embed(): writes FILES to OUTPUT as string literals, every byte escaped.
function(escape hex result)
  string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
  string(LENGTH "${hex}" digits)
  math(EXPR size "${digits} / 2")
  set(${result} "{\"${escaped}\", ${size}}" PARENT_SCOPE)
endfunction()

set(rows "")
foreach(file IN LISTS FILES)
  cmake_path(GET file FILENAME name)
  string(HEX "${name}" hex)
  escape("${hex}" name)
  file(READ "${file}" hex HEX)
  escape("${hex}" bytes)
  string(APPEND rows "  {${name}, ${bytes}},\n")
endforeach()

file(WRITE "${OUTPUT}" "#include \"embedded.hpp\"
#include <stdexcept>
#include <string>
namespace ${NAMESPACE} {
static constexpr EmbeddedFile embedded_table[] = {
${rows}};
std::span<const EmbeddedFile> embedded_files() { return embedded_table; }
std::string_view embedded_file(std::string_view name) {
  for (const EmbeddedFile& file : embedded_table) {
    if (file.name == name) return file.bytes;
  }
  throw std::out_of_range(\"no embedded file is named \" + std::string(name));
}
}
")
