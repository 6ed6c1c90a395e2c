cmake_minimum_required(VERSION 3.25)
project(FirstProgram LANGUAGES CXX)

set(KILN_URL "" CACHE STRING "Kiln's git repository")
include(FetchContent)
FetchContent_Declare(Kiln GIT_REPOSITORY ${KILN_URL} GIT_TAG main)
FetchContent_MakeAvailable(Kiln)

add_executable(first-program ../first_program.cpp)
target_link_libraries(first-program PRIVATE Kiln::kiln)
