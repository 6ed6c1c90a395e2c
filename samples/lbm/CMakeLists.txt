cmake_minimum_required(VERSION 3.25)
project(KilnLbm LANGUAGES C CXX)

if(NOT TARGET kiln-library) # This folder builds alone, as well as inside Kiln.
  find_package(Kiln 1 REQUIRED COMPONENTS support)
endif()
find_package(ZLIB 1.2.9 REQUIRED)

add_library(kiln-lbm-library STATIC
  src/analysis.cpp src/cases.cpp src/checkpoint.cpp src/geometry.cpp src/grid.cpp src/halo.cpp
  src/lettering.cpp src/mask.cpp src/memory.cpp src/operators.cpp src/picture.cpp src/ranks.cpp
  src/run.cpp src/series.cpp src/setup.cpp src/shedding.cpp src/slab.cpp src/solver.cpp
  src/stability.cpp src/stepper.cpp src/tables.cpp)
kiln_component(lbm kiln-lbm-library)
target_link_libraries(kiln-lbm-library PRIVATE Kiln::support ZLIB::ZLIB)
kiln_embed(kiln-lbm-library NAMESPACE kiln::lbm
           FILES kernels/lattice.cl kernels/pattern.cl
                 kernels/operators/boundary.cl kernels/operators/collide.cl kernels/operators/drag.cl
                 kernels/operators/collide_pairs.cl
                 kernels/operators/equilibrate.cl kernels/operators/measure.cl kernels/operators/pack.cl
                 kernels/operators/unpack.cl)

add_executable(kiln-lbm command/main.cpp command/request.cpp command/simulation.cpp)
target_link_libraries(kiln-lbm PRIVATE Kiln::lbm Kiln::support)
install(TARGETS kiln-lbm)

option(KILN_MPI "Let kiln-lbm run under mpirun" ON)
if(KILN_MPI)
  find_package(MPI QUIET COMPONENTS C)
endif()
if(KILN_MPI AND MPI_C_FOUND)
  target_sources(kiln-lbm PRIVATE command/job_mpi.cpp)
  target_link_libraries(kiln-lbm PRIVATE MPI::MPI_C)
  target_compile_definitions(kiln-lbm PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
  set_target_properties(kiln-lbm PROPERTIES KILN_HAS_MPI ON)
else()
  target_sources(kiln-lbm PRIVATE command/job_single.cpp)
  message(STATUS "Kiln: MPI not found, so kiln-lbm runs on one device only")
endif()

# The files are small, so most of the time to compile each one goes on the same headers.
set_target_properties(kiln-lbm-library kiln-lbm PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 11)
