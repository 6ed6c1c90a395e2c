#[[
kiln_component(<name> <library> [<part>...])

Makes a static library into Kiln::<name>, which is built on Kiln::kiln, has its headers in the
folder `include`, and can be linked into a shared object. The parts are libraries that it is made
of. Kiln's own build installs it as a component of find_package(Kiln), which then finds whatever it
links.
#]]
function(kiln_component name library)
  add_library(Kiln::${name} ALIAS ${library})
  set_target_properties(${library} PROPERTIES OUTPUT_NAME kiln-${name} EXPORT_NAME ${name}
                                              KILN_COMPONENT ${name} KILN_PARTS "${ARGN}")
  foreach(target ${library} ${ARGN})
    set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
    target_include_directories(${target} BEFORE PUBLIC
                               $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
    target_link_libraries(${target} PUBLIC Kiln::kiln)
  endforeach()
  set_property(GLOBAL APPEND PROPERTY KILN_COMPONENT_LIBRARIES ${library})
endfunction()
