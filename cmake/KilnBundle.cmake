include_guard()
include(${CMAKE_CURRENT_LIST_DIR}/KilnEmbed.cmake)

#[[
kiln_add_bundle(<target> NAMESPACE <namespace> TARGETS <kiln target>...
                PROGRAM <name> FILES <file>... [DEFINES <name>[=<value>]...]
                        [INCLUDE_DIRECTORIES <folder>...] [NAME_EXPRESSIONS <expression>...]
                        [OPTIONS <option>...] [TARGETS <kiln target>...]
                [PROGRAM ...]...)

Compiles the programs ahead of time, and embeds the bundle in the target. A program's own TARGETS
replace the bundle's. The header "<namespace>/bundle.hpp", with `::` as `/`, declares in that
namespace:

  const kiln::Bundle& bundle();
#]]
function(kiln_add_bundle target)
  list(FIND ARGN PROGRAM first_program)
  if(first_program EQUAL -1)
    message(FATAL_ERROR "kiln_add_bundle needs at least one PROGRAM")
  endif()
  list(SUBLIST ARGN 0 ${first_program} settings)
  list(SUBLIST ARGN ${first_program} -1 words)
  cmake_parse_arguments(bundle "" NAMESPACE TARGETS ${settings})
  if(NOT bundle_NAMESPACE OR bundle_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "kiln_add_bundle takes a NAMESPACE and TARGETS before its first PROGRAM")
  endif()

  string(REPLACE "::" "/" folder ${bundle_NAMESPACE})
  set(root ${CMAKE_CURRENT_BINARY_DIR}/${target}-bundle)
  set(output ${root}/${folder}/bundle.kiln)
  set(commands "")
  set(program "")
  foreach(word IN LISTS words ITEMS PROGRAM)
    if(word STREQUAL "PROGRAM" AND NOT program STREQUAL "")
      _kiln_bundle_flags(flags "${bundle_TARGETS}" ${program})
      list(APPEND commands COMMAND ${CMAKE_COMMAND} -E env KILN_CACHE_DIR=${root}/cache
           KILN_CACHE=on KILN_CACHE_SHARED=0 $<TARGET_FILE:Kiln::cli> bundle ${flags} --append -o ${output}.new)
      set(program "")
    endif()
    list(APPEND program "${word}")
  endforeach()

  # Only Kiln knows which headers a program reaches, so it is asked on every build. Its cache makes
  # that quick, and the target is compiled again only if the bundle has changed.
  add_custom_command(OUTPUT ${output}.always COMMAND ${CMAKE_COMMAND} -E true COMMENT "")
  set_source_files_properties(${output}.always PROPERTIES SYMBOLIC ON)
  add_custom_command(OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -E rm -f ${output}.new
    ${commands}
    COMMAND ${CMAKE_COMMAND} -E copy_if_different ${output}.new ${output}
    DEPENDS ${output}.always Kiln::cli $<TARGET_NAME_IF_EXISTS:kiln-backends>
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    COMMENT "Bundling the kernels of ${target}" VERBATIM)

  kiln_embed(${target} NAMESPACE ${bundle_NAMESPACE}::bundle_data FILES ${output})
  file(CONFIGURE OUTPUT ${root}/${folder}/bundle.hpp @ONLY CONTENT [[
#pragma once
#include <kiln/bundle.hpp>
#include "@folder@/bundle_data/embedded.hpp"
namespace @bundle_NAMESPACE@ {
inline const kiln::Bundle& bundle() {
  static const kiln::Bundle loaded =
      kiln::Bundle::from_bytes(bundle_data::embedded_file("bundle.kiln"));
  return loaded;
}
}
]])
  target_include_directories(${target} PRIVATE ${root})
endfunction()

# The arguments of `kiln bundle` for one PROGRAM.
function(_kiln_bundle_flags result default_targets)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" PROGRAM
                        "FILES;DEFINES;INCLUDE_DIRECTORIES;NAME_EXPRESSIONS;OPTIONS;TARGETS")
  if(NOT arg_TARGETS)
    set(arg_TARGETS ${default_targets})
  endif()
  if(NOT arg_PROGRAM OR NOT arg_FILES OR NOT arg_TARGETS OR arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "kiln_add_bundle: PROGRAM '${arg_PROGRAM}' needs one name, FILES and TARGETS")
  endif()
  list(TRANSFORM arg_DEFINES PREPEND --define=)
  list(TRANSFORM arg_INCLUDE_DIRECTORIES PREPEND --include=)
  list(TRANSFORM arg_NAME_EXPRESSIONS PREPEND --name=)
  list(TRANSFORM arg_OPTIONS PREPEND --option=)
  list(TRANSFORM arg_TARGETS PREPEND --target=)
  set(${result} ${arg_FILES} --program=${arg_PROGRAM} ${arg_DEFINES} ${arg_INCLUDE_DIRECTORIES}
                ${arg_NAME_EXPRESSIONS} ${arg_OPTIONS} ${arg_TARGETS} PARENT_SCOPE)
endfunction()
