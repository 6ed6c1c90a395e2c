add_library(kiln-blas-library STATIC
  src/checks.cpp src/context.cpp src/gemm.cpp src/gemm_tensor.cpp src/gemm_tiles.cpp
  src/level1.cpp src/level2.cpp src/library.cpp src/matrix_copy.cpp)
add_library(Kiln::blas ALIAS kiln-blas-library)
set_target_properties(kiln-blas-library PROPERTIES OUTPUT_NAME kiln-blas
                      UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 9)
target_include_directories(kiln-blas-library PUBLIC include)
target_link_libraries(kiln-blas-library PUBLIC Kiln::kiln PRIVATE fmt::fmt)

file(GLOB kernels CONFIGURE_DEPENDS kernels/*.cl kernels/*.cu)
kiln_embed(kiln-blas-library NAMESPACE kiln::blas FILES ${kernels})

if(NOT TARGET kiln-support)
  kiln_left_out(kiln-support "kiln-blas is not built")
  return()
endif()
add_executable(kiln-blas command/main.cpp command/routines.cpp command/tune.cpp)
target_link_libraries(kiln-blas PRIVATE Kiln::blas kiln-support)
install(TARGETS kiln-blas)
