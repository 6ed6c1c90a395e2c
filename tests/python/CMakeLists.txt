if(NOT TARGET kiln-python)
  message(STATUS "Kiln: the Python tests are skipped, as the package is left out")
  return()
endif()

add_test(NAME python COMMAND ${Python_EXECUTABLE} -B -m pytest ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(python PROPERTIES TIMEOUT 900
                     ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python)
