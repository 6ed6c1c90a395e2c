if(NOT TARGET kiln-python)
  message(STATUS "Kiln: the Python tests are skipped, as the package is left out")
  return()
endif()

set(package PYTHONPATH=${PROJECT_BINARY_DIR}/python)
if(NOT KILN_SAMPLES)
  set(selection "PYTEST_ADDOPTS=-k 'not algorithms'")
endif()
add_test(NAME python COMMAND ${Python_EXECUTABLE} -B -m pytest ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(python PROPERTIES TIMEOUT 900 ENVIRONMENT "${package};${selection}")

if(TARGET kiln-fake-cuda)
  add_test(NAME python-fake-cuda
           COMMAND ${Python_EXECUTABLE} -B -m pytest ${CMAKE_CURRENT_SOURCE_DIR}/fake_cuda)
  set_tests_properties(python-fake-cuda PROPERTIES TIMEOUT 900 ENVIRONMENT
    "${package};KILN_TEST_DEVICES=cuda;LD_LIBRARY_PATH=$<TARGET_FILE_DIR:kiln-fake-cuda>")
endif()

execute_process(COMMAND ${Python_EXECUTABLE} -c "import mypy" RESULT_VARIABLE no_mypy ERROR_QUIET)
if(no_mypy)
  kiln_left_out("mypy for ${Python_EXECUTABLE}" "the native module's stubs are not checked")
else()
  add_test(NAME python-stubs COMMAND ${Python_EXECUTABLE} -B -m mypy.stubtest kiln._native)
  set_tests_properties(python-stubs PROPERTIES ENVIRONMENT ${package})
endif()

if(TARGET kiln-cli AND TARGET kiln-spirv)
  add_test(NAME package-pip COMMAND ${PROJECT_SOURCE_DIR}/tests/sdk/package/pip
           ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR} ${Python_EXECUTABLE})
  set_tests_properties(package-pip PROPERTIES TIMEOUT 1800 SKIP_RETURN_CODE 77 RESOURCE_LOCK install
                       ENVIRONMENT "${selection}")
endif()
