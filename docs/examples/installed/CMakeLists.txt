cmake_minimum_required(VERSION 3.25)
project(FirstProgram LANGUAGES CXX)

find_package(Kiln 1 REQUIRED)
add_executable(first-program ../first_program.cpp)
target_link_libraries(first-program PRIVATE Kiln::kiln)
