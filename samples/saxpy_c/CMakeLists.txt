cmake_minimum_required(VERSION 3.25)
project(KilnSaxpyC LANGUAGES C)

if(NOT TARGET kiln-library) # This folder builds alone, as well as inside Kiln.
  find_package(Kiln 1 REQUIRED)
endif()

add_executable(kiln-saxpy-c saxpy.c)
target_link_libraries(kiln-saxpy-c PRIVATE Kiln::kiln)
target_compile_options(kiln-saxpy-c PRIVATE -pedantic-errors)
set_target_properties(kiln-saxpy-c PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
