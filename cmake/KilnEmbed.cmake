#[[
kiln_embed(<target> NAMESPACE <namespace> FILES <file>...)

Compiles the files into the target. The header "<namespace>/embedded.hpp", with `::` as `/`,
declares in that namespace:

  std::string_view embedded_file(std::string_view name);  // by file name; throws if absent
  std::span<const EmbeddedFile> embedded_files();         // {name, bytes}
#]]
function(kiln_embed target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" NAMESPACE FILES)
  string(REPLACE "::" "/" folder ${arg_NAMESPACE})
  set(root ${CMAKE_CURRENT_BINARY_DIR}/${target}-embedded)
  file(CONFIGURE OUTPUT ${root}/${folder}/embedded.hpp @ONLY CONTENT [[
#pragma once
#include <span>
#include <string_view>
namespace @arg_NAMESPACE@ {
struct EmbeddedFile {
  std::string_view name;
  std::string_view bytes;
};
std::span<const EmbeddedFile> embedded_files();
std::string_view embedded_file(std::string_view name);
}
]])
  set(files "")
  foreach(file IN LISTS arg_FILES)
    cmake_path(ABSOLUTE_PATH file)
    list(APPEND files ${file})
  endforeach()
  set(output ${root}/${folder}/embedded.cpp)
  set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/KilnEmbedFiles.cmake)
  add_custom_command(OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DNAMESPACE=${arg_NAMESPACE} "-DFILES=${files}" -DOUTPUT=${output}
            -P ${script}
    DEPENDS ${files} ${script} COMMENT "Embedding files in ${target}" VERBATIM)
  set_source_files_properties(${output} TARGET_DIRECTORY ${target}
                              PROPERTIES GENERATED ON SKIP_UNITY_BUILD_INCLUSION ON)
  target_sources(${target} PRIVATE ${output})
  target_include_directories(${target} PRIVATE ${root})
  # The rule above is visible only in this folder, and the target may belong to another.
  string(MAKE_C_IDENTIFIER ${arg_NAMESPACE} suffix)
  add_custom_target(${target}-embed-${suffix} DEPENDS ${output})
  add_dependencies(${target} ${target}-embed-${suffix})
endfunction()
