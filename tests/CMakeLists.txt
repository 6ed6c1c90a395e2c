find_package(doctest QUIET)
if(NOT doctest_FOUND)
  kiln_left_out("doctest (doctest-dev)" "the tests and benchmarks are not built")
  return()
endif()

# Tests find their files beside the programs, so a packed build tree runs on another machine.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/data ${PROJECT_BINARY_DIR}/share/test-data SYMBOLIC)

# kiln_add_test(<name> <source>... [LIBRARIES <library>...]) adds the doctest program test-<name>.
function(kiln_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" LIBRARIES)
  add_executable(test-${name} ${arg_UNPARSED_ARGUMENTS})
  target_link_libraries(test-${name} PRIVATE kiln-test-support ${arg_LIBRARIES})
  target_compile_options(test-${name} PRIVATE -O0) # Optimising assertions triples build time.
  kiln_compile_in_batches(test-${name} 10)
  add_test(NAME ${name} COMMAND test-${name})
  set_tests_properties(${name} PROPERTIES TIMEOUT 900 SKIP_RETURN_CODE 77)
endfunction()

foreach(folder support conformance core cache fuzz clc language random_kernels cuda opencl spirv cli sdk docs
               c_api host_types images icd checks staging python)
  add_subdirectory(${folder})
endforeach()
if(KILN_SAMPLES)
  foreach(folder lbm blas sparse algorithms)
    add_subdirectory(${folder})
  endforeach()
endif()
add_subdirectory(bench)
