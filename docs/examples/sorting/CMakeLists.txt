cmake_minimum_required(VERSION 3.25)
project(Sorting LANGUAGES CXX)

find_package(Kiln 1 REQUIRED COMPONENTS algorithms)
add_executable(sorting sorting.cpp)
target_link_libraries(sorting PRIVATE Kiln::algorithms)
