cmake_minimum_required(VERSION 3.25)
project(KilnAlgorithms LANGUAGES CXX)

if(NOT TARGET kiln-library) # This folder builds alone, as well as inside Kiln.
  find_package(Kiln 1 REQUIRED)
endif()

add_library(kiln-algorithms STATIC
  src/operands.cpp src/recent.cpp src/recipe.cpp src/reduce.cpp src/scan.cpp src/shape.cpp
  src/sort.cpp)
kiln_component(algorithms kiln-algorithms)
set_target_properties(kiln-algorithms PROPERTIES UNITY_BUILD ON)
kiln_embed(kiln-algorithms NAMESPACE kiln::algorithms
  FILES kernels/compact.cl kernels/group.cl kernels/look_back.cl kernels/reduce.cl kernels/scan.cl
        kernels/sort.cl kernels/tile.cl)
