# The commands are packaged apart, since kiln-lbm links MPI.
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME samples)

add_subdirectory(saxpy)
add_subdirectory(saxpy_c)
add_subdirectory(algorithms)
add_subdirectory(blas)

find_package(ZLIB 1.2.9 QUIET)
if(TARGET Kiln::support AND ZLIB_FOUND)
  add_subdirectory(lbm)
  add_subdirectory(sparse)
else()
  kiln_left_out("CLI11, libpng or zlib" "the lattice Boltzmann and sparse samples are not built")
endif()
