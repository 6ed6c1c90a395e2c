target_sources(kiln-bench PRIVATE
  blas.cpp with_clblast.cpp with_cublas.cpp with_kiln.cpp workload.cpp)
target_link_libraries(kiln-bench PRIVATE Kiln::blas kiln-blas-peers)
