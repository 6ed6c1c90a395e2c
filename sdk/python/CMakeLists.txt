# The Python package: a part of Kiln's build, or a project of its own that pip builds against an
# installed Kiln.
cmake_minimum_required(VERSION 3.25)
if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  project(KilnPython LANGUAGES CXX)
  find_package(Kiln 1 QUIET OPTIONAL_COMPONENTS algorithms)
  if(NOT Kiln_FOUND)
    message(FATAL_ERROR "Kiln is not installed where CMake looks. Install it, then put its bin "
                        "folder on PATH, or its prefix, as an absolute path, in CMAKE_PREFIX_PATH.")
  endif()
  message(STATUS "Kiln: the package will use ${Kiln_DIR}")
  function(kiln_left_out missing)
    message(FATAL_ERROR "${missing} not found, so the package cannot be built.")
  endfunction()
endif()

# The first python3 on PATH is often a version manager's, which lacks the system's packages.
function(kiln_python_suits result program)
  execute_process(COMMAND ${program} -c "import sys, numpy; sys.exit(sys.version_info < (3, 11))"
                  RESULT_VARIABLE status OUTPUT_QUIET ERROR_QUIET)
  if(NOT status EQUAL 0)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()
find_program(Python_EXECUTABLE python3 VALIDATOR kiln_python_suits
             DOC "The Python that the package is built for")
set(lost "the Python package is not built")
if(NOT Python_EXECUTABLE)
  kiln_left_out("Python 3.11 or later with NumPy (python3-numpy)" ${lost})
  return()
endif()
find_package(Python 3.11 QUIET COMPONENTS Interpreter Development.Module)
if(NOT Python_FOUND)
  kiln_left_out("Python 3.11 or later with headers (python3-dev) at ${Python_EXECUTABLE}" ${lost})
  return()
endif()
find_path(KILN_PYBIND11_HEADERS pybind11/pybind11.h HINTS ${Python_SITELIB}/pybind11/include)
if(NOT KILN_PYBIND11_HEADERS)
  kiln_left_out("pybind11 (pybind11-dev)" ${lost})
  return()
endif()

set(package ${PROJECT_BINARY_DIR}/python/kiln)
file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/kiln
     kiln/*.py kiln/*.pyi kiln/py.typed)
foreach(module IN LISTS modules)
  add_custom_command(OUTPUT ${package}/${module} DEPENDS kiln/${module} VERBATIM
    COMMAND ${CMAKE_COMMAND} -E copy ${CMAKE_CURRENT_SOURCE_DIR}/kiln/${module} ${package}/${module})
endforeach()
list(TRANSFORM modules PREPEND ${package}/)
add_custom_target(kiln-python-modules DEPENDS ${modules})

# Most of the time goes on pybind11's headers, so all files are compiled at once.
file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
Python_add_library(kiln-python MODULE WITH_SOABI ${sources})
set_target_properties(kiln-python PROPERTIES OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY ${package}
                      CXX_VISIBILITY_PRESET hidden UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_include_directories(kiln-python SYSTEM PRIVATE ${KILN_PYBIND11_HEADERS})
target_link_libraries(kiln-python PRIVATE Kiln::kiln)
if(TARGET Kiln::algorithms)
  target_link_libraries(kiln-python PRIVATE Kiln::algorithms)
  target_compile_definitions(kiln-python PRIVATE KILN_HAS_ALGORITHMS)
else()
  message(STATUS "Kiln: the component algorithms is absent, so the Python package lacks them")
endif()
add_dependencies(kiln-python kiln-python-modules)

if(PROJECT_NAME STREQUAL KilnPython)
  set(destination kiln)
  set(rpath $<TARGET_FILE_DIR:Kiln::kiln>)
else()
  cmake_path(GET Python_SITEARCH FILENAME site) # Debian's Python says dist-packages.
  set(KILN_PYTHON_INSTALL_DIR "" CACHE STRING
      "Where under the prefix the Python package goes; by default, where its Python would look")
  set(destination lib/python${Python_VERSION_MAJOR}.${Python_VERSION_MINOR}/${site}/kiln)
  if(KILN_PYTHON_INSTALL_DIR)
    set(destination ${KILN_PYTHON_INSTALL_DIR}/kiln)
  endif()
  cmake_path(ABSOLUTE_PATH destination BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX} OUTPUT_VARIABLE full)
  file(RELATIVE_PATH to_library ${full} ${CMAKE_INSTALL_FULL_LIBDIR})
  set(rpath $ORIGIN/${to_library})
  set_target_properties(kiln-python PROPERTIES KILN_PYTHON_VERSION
                        ${Python_VERSION_MAJOR}.${Python_VERSION_MINOR})
  kiln_install_notice(pybind11-dev)
endif()
set_target_properties(kiln-python PROPERTIES INSTALL_RPATH ${rpath})
install(TARGETS kiln-python DESTINATION ${destination} COMPONENT python)
install(FILES ${modules} DESTINATION ${destination} COMPONENT python)
