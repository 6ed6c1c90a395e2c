# Every function that the headers declare with a status, so that no test has to list them.
file(GLOB headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/core/include/kiln/c/*.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${headers})
set(functions "")
foreach(header IN LISTS headers)
  file(READ ${header} text)
  string(REGEX MATCHALL "KILN_API kiln_status[ \n]+[a-z0-9_]+" declared "${text}")
  list(TRANSFORM declared REPLACE ".*[ \n]([a-z0-9_]+)$" "KILN_FUNCTION(\\1)\n")
  string(APPEND functions ${declared})
endforeach()
file(CONFIGURE OUTPUT c_functions.inc CONTENT "${functions}")

kiln_add_test(c_api basics_test.cpp build_test.cpp device_test.cpp handles_test.cpp queue_test.cpp
              recording_test.cpp tuner_test.cpp)
kiln_compile_in_batches(test-c_api 0)
target_include_directories(test-c_api PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
add_dependencies(test-c_api kiln-backends)

add_test(NAME c_api-twins COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/twins $<TARGET_FILE:kiln-library>
         $<TARGET_OBJECTS:kiln-c-api> COMMAND_EXPAND_LISTS)
