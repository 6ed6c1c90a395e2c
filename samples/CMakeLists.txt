# They are packaged apart, since kiln-lbm links MPI.
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME samples)

add_subdirectory(saxpy)
add_subdirectory(saxpy_c)
add_subdirectory(lbm)
add_subdirectory(blas)
add_subdirectory(sparse)
