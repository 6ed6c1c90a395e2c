add_subdirectory(saxpy)
add_subdirectory(lbm)
add_subdirectory(blas)
add_subdirectory(sparse)
