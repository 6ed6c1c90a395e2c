set(KILN_PLUGIN_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/test-plugins)
add_subdirectory(${PROJECT_SOURCE_DIR}/sdk/examples/host host)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/sdk/examples/host/kernels
     ${PROJECT_BINARY_DIR}/share/host-kernels SYMBOLIC)
kiln_add_plugin(broken broken_plugin.cpp)
target_compile_options(kiln-broken PRIVATE -O0)

kiln_add_test(sdk abi.cpp abi_layout.cpp conform.cpp other_core.cpp LIBRARIES Kiln::sdk)
add_dependencies(test-sdk kiln-host kiln-broken)

# These plugins see only the header of ABI version 1, as it was released. Never edit that copy.
set(frozen ${PROJECT_SOURCE_DIR}/tests/data/sdk/abi-v1)
set(variant ${CMAKE_CURRENT_SOURCE_DIR}/variant_plugin.c)
foreach(name frozen longer shorter unsized later_kind asks_clc wrong_major no_plugin failing_start
             incomplete orphan)
  add_library(kiln-${name} MODULE ${variant})
  target_include_directories(kiln-${name} PRIVATE ${frozen})
  target_compile_definitions(kiln-${name} PRIVATE VARIANT_${name})
  target_compile_options(kiln-${name} PRIVATE -pedantic-errors)
  set_target_properties(kiln-${name} PROPERTIES PREFIX "" C_EXTENSIONS OFF SKIP_BUILD_RPATH ON
                        LIBRARY_OUTPUT_DIRECTORY ${KILN_PLUGIN_OUTPUT_DIRECTORY})
  add_dependencies(test-sdk kiln-${name})
endforeach()

# A library that kiln-orphan needs, in a folder where the loader does not look.
file(CONFIGURE OUTPUT absent.c CONTENT "__attribute__((visibility(\"default\"))) int absent;\n")
add_library(kiln-absent SHARED ${CMAKE_CURRENT_BINARY_DIR}/absent.c)
set_target_properties(kiln-absent PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(kiln-orphan PRIVATE -Wl,--no-as-needed kiln-absent)

find_program(KILN_CLANG_C NAMES clang-19 clang)
if(KILN_CLANG_C)
  set(by_clang ${KILN_PLUGIN_OUTPUT_DIRECTORY}/kiln-clang.so)
  add_custom_command(OUTPUT ${by_clang}
    COMMAND ${CMAKE_COMMAND} -E make_directory ${KILN_PLUGIN_OUTPUT_DIRECTORY}
    COMMAND ${KILN_CLANG_C} -std=c99 -O2 -shared -fPIC -I ${frozen} ${variant} -o ${by_clang}
    DEPENDS ${variant} ../core/plain_plugin.c VERBATIM)
  add_custom_target(kiln-clang-plugin DEPENDS ${by_clang})
  add_dependencies(test-sdk kiln-clang-plugin)
else()
  kiln_left_out(Clang "no test loads a plugin from a second compiler")
endif()

if(TARGET kiln-saxpy-c)
  add_test(NAME saxpy-c COMMAND kiln-saxpy-c)
  set_tests_properties(saxpy-c PROPERTIES ENVIRONMENT KILN_CACHE=off)
endif()

if(TARGET kiln-cli AND TARGET kiln-opencl AND NOT KILN_SANITIZE)
  set(scripts installed fetched packed)
  if(TARGET Kiln::lbm AND TARGET Kiln::sparse)
    list(APPEND scripts libraries samples)
  endif()
  foreach(script IN LISTS scripts)
    add_test(NAME package-${script} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/${script}
             ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
    set_tests_properties(package-${script} PROPERTIES TIMEOUT 900 SKIP_RETURN_CODE 77)
    if(NOT script STREQUAL "fetched") # The others write the build tree's list of installed files.
      set_tests_properties(package-${script} PROPERTIES RESOURCE_LOCK install)
    endif()
  endforeach()
endif()
