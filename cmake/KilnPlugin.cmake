#[[
kiln_add_plugin(<name> <source>...)

Adds the target kiln-<name>, which builds the plugin file kiln-<name>.so for the backend <name>.
The file exports the plugin entry point and nothing else, and does not link libkiln.
#]]
function(kiln_add_plugin name)
  set(target kiln-${name})
  set(exports ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/plugin.map)
  add_library(${target} MODULE ${ARGN})
  target_link_libraries(${target} PRIVATE Kiln::sdk)
  target_link_options(${target} PRIVATE "LINKER:--version-script=${exports}" LINKER:-z,now)
  if(NOT KILN_SANITIZE)
    target_link_options(${target} PRIVATE LINKER:--no-undefined)
  endif()
  set_target_properties(${target} PROPERTIES PREFIX "" LINK_DEPENDS ${exports}
                        C_VISIBILITY_PRESET hidden CXX_VISIBILITY_PRESET hidden)
  if(KILN_PLUGIN_OUTPUT_DIRECTORY)
    set_target_properties(${target} PROPERTIES
                          LIBRARY_OUTPUT_DIRECTORY ${KILN_PLUGIN_OUTPUT_DIRECTORY})
  endif()
endfunction()
