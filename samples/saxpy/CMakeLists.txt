cmake_minimum_required(VERSION 3.25)
project(KilnSaxpy LANGUAGES CXX)

if(NOT TARGET kiln-library) # This folder builds alone, as well as inside Kiln.
  find_package(Kiln 1 REQUIRED)
endif()

add_executable(kiln-saxpy main.cpp)
target_link_libraries(kiln-saxpy PRIVATE Kiln::kiln)
kiln_embed(kiln-saxpy NAMESPACE saxpy FILES saxpy.cl)
