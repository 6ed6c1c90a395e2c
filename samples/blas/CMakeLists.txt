cmake_minimum_required(VERSION 3.25)
project(KilnBlas LANGUAGES CXX)

if(NOT TARGET kiln-library) # This folder builds alone, as well as inside Kiln.
  find_package(Kiln 1 REQUIRED COMPONENTS support)
endif()
find_package(fmt 9 REQUIRED)

add_library(kiln-blas-library STATIC
  src/checks.cpp src/context.cpp src/gemm.cpp src/gemm_tensor.cpp src/gemm_tiles.cpp
  src/level1.cpp src/level2.cpp src/library.cpp src/matrix_copy.cpp)
kiln_component(blas kiln-blas-library)
set_target_properties(kiln-blas-library PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 9)
target_link_libraries(kiln-blas-library PRIVATE fmt::fmt)

file(GLOB kernels CONFIGURE_DEPENDS kernels/*.cl kernels/*.cu)
kiln_embed(kiln-blas-library NAMESPACE kiln::blas FILES ${kernels})

if(TARGET Kiln::support)
  add_executable(kiln-blas command/main.cpp command/routines.cpp command/tune.cpp)
  target_link_libraries(kiln-blas PRIVATE Kiln::blas Kiln::support)
  install(TARGETS kiln-blas)
endif()
