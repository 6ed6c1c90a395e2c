if(NOT TARGET Kiln::sparse)
  return()
endif()
target_sources(kiln-bench PRIVATE matrices.cpp reading.cpp sparse.cpp with_cusparse.cpp)
target_link_libraries(kiln-bench PRIVATE Kiln::sparse kiln-blas-peers)

# Only the header is needed here; the library is opened at run time.
find_path(KILN_CUSPARSE_INCLUDE cusparse.h HINTS ${CUDAToolkit_INCLUDE_DIRS})
if(KILN_CUSPARSE_INCLUDE AND KILN_CUBLAS_INCLUDE AND CUDAToolkit_VERSION VERSION_GREATER_EQUAL 12.4)
  target_include_directories(kiln-bench SYSTEM PRIVATE ${KILN_CUSPARSE_INCLUDE})
  target_compile_definitions(kiln-bench PRIVATE KILN_HAS_CUSPARSE)
else()
  kiln_left_out("cuSPARSE of CUDA 12.4 or later" "nothing is compared with it")
endif()
