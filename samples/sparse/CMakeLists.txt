cmake_minimum_required(VERSION 3.25)
project(KilnSparse LANGUAGES CXX)

if(NOT TARGET kiln-library) # This folder builds alone, as well as inside Kiln.
  find_package(Kiln 1 REQUIRED COMPONENTS algorithms blas support)
endif()
find_package(fmt 9 REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)

# Storage and files need no device, so the fuzzers link this part alone.
add_library(kiln-sparse-storage STATIC
  src/errors.cpp
  src/storage/arrays.cpp src/storage/coordinates.cpp src/storage/format.cpp src/storage/level.cpp
  src/storage/radix_sort.cpp src/storage/statistics.cpp src/storage/tensor.cpp
  src/files/banner.cpp src/files/files.cpp src/files/gzip.cpp src/files/input.cpp
  src/files/lines.cpp src/files/read_frostt.cpp src/files/read_matrix_market.cpp
  src/files/words.cpp src/files/writers.cpp)
target_include_directories(kiln-sparse-storage PRIVATE src)
target_link_libraries(kiln-sparse-storage PRIVATE Kiln::support ZLIB::ZLIB)

add_library(kiln-sparse-library STATIC
  src/parallel.cpp
  src/device/device_arrays.cpp src/device/device_tensor.cpp src/device/plan.cpp
  src/device/sources.cpp
  src/solver/iteration.cpp src/solver/matrix_checks.cpp src/solver/solver.cpp)
kiln_component(sparse kiln-sparse-library kiln-sparse-storage)
target_include_directories(kiln-sparse-library PRIVATE src)
target_link_libraries(kiln-sparse-library PUBLIC kiln-sparse-storage
                                          PRIVATE Kiln::algorithms Kiln::blas fmt::fmt
                                                  Threads::Threads)
kiln_embed(kiln-sparse-library NAMESPACE kiln::sparse
  FILES kernels/values.h kernels/tile.h kernels/tensor.h
        kernels/plan.cl kernels/gather.cl kernels/scatter.cl kernels/cg.cl)

add_executable(kiln-sparse
  command/convert.cpp command/dense_files.cpp command/info.cpp command/main.cpp
  command/pattern.cpp command/products.cpp command/size_claims.cpp command/solve.cpp
  command/tensor_arguments.cpp)
target_link_libraries(kiln-sparse PRIVATE Kiln::sparse Kiln::support)
install(TARGETS kiln-sparse)

set_target_properties(kiln-sparse-storage kiln-sparse-library kiln-sparse PROPERTIES UNITY_BUILD ON)
