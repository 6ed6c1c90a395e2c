cmake_minimum_required(VERSION 3.25)
project(Kiln VERSION 1.0.0 LANGUAGES C CXX
        DESCRIPTION "Compute runtime that compiles, caches and runs kernels on CUDA, OpenCL and Vulkan")

option(KILN_CUDA "Build the CUDA plugin" ON)
option(KILN_OPENCL "Build the OpenCL plugin" ON)
option(KILN_SPIRV "Build the Vulkan plugin" ON)
option(KILN_CLC "Build kiln-clc, which compiles OpenCL C for CUDA and Vulkan" ON)
option(KILN_ICD "Build the OpenCL driver" ON)
option(KILN_CLI "Build the kiln command" ON)
option(KILN_PYTHON "Build the Python package" ${PROJECT_IS_TOP_LEVEL})
option(KILN_SAMPLES "Build the samples" ${PROJECT_IS_TOP_LEVEL})
option(KILN_TESTS "Build the tests and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(KILN_WERROR "Treat compiler warnings as errors" OFF)
set(KILN_SANITIZE "" CACHE STRING "Value for -fsanitize=, such as address,undefined")

include(cmake/Settings.cmake)
include(cmake/Dependencies.cmake)
include(cmake/KilnBundle.cmake)
include(cmake/KilnComponent.cmake)
include(cmake/KilnEmbed.cmake)
include(cmake/KilnPlugin.cmake)
include(cmake/Notices.cmake)

add_subdirectory(core)
add_subdirectory(sdk)
add_subdirectory(plugins)

# Builds what a kernel needs at run time, none of which is linked.
add_custom_target(kiln-backends)
foreach(part kiln-cuda kiln-opencl kiln-spirv kiln-clc)
  if(TARGET ${part})
    add_dependencies(kiln-backends ${part})
  endif()
endforeach()

if(KILN_SAMPLES)
  add_subdirectory(samples)
endif()
if(KILN_PYTHON)
  add_subdirectory(sdk/python) # After the samples, whose algorithms it binds.
endif()
if(KILN_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

include(cmake/Install.cmake)
