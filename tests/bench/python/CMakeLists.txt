if(NOT TARGET kiln-python)
  return()
endif()

target_sources(kiln-bench PRIVATE python.cpp)
set_source_files_properties(python.cpp TARGET_DIRECTORY kiln-bench PROPERTIES
                            COMPILE_DEFINITIONS KILN_BUILT_FOR="${Python_EXECUTABLE}")
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/probe.py ${PROJECT_BINARY_DIR}/share/python-probe.py
     SYMBOLIC)
add_dependencies(kiln-bench kiln-python)
add_test(NAME bench-python COMMAND kiln-bench python --quick)
