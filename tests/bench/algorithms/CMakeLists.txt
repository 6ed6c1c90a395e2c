target_sources(kiln-bench PRIVATE algorithms.cpp with_cub.cpp)
target_link_libraries(kiln-bench PRIVATE Kiln::algorithms kiln-blas-peers)
target_include_directories(kiln-bench PRIVATE ${PROJECT_SOURCE_DIR}/samples/algorithms/src)

# CUB is only headers, and slow to compile. The benchmark gives it to nvcc once it has a GPU.
configure_file(cub.cu ${PROJECT_BINARY_DIR}/share/bench/cub.cu COPYONLY)
target_compile_definitions(kiln-bench PRIVATE KILN_NVCC="${CUDAToolkit_NVCC_EXECUTABLE}")
