cmake_minimum_required(VERSION 3.25)
project(KilnHost LANGUAGES CXX)

if(NOT TARGET Kiln::sdk) # Kiln's own tests build this folder in place.
  find_package(Kiln 1 REQUIRED COMPONENTS sdk)
endif()
find_package(Threads REQUIRED)

kiln_add_plugin(host src/backend.cpp src/compiler.cpp src/program.cpp src/queue.cpp)
kiln_embed(kiln-host NAMESPACE host FILES src/kernel_table.hpp src/prelude.hpp)
target_link_libraries(kiln-host PRIVATE Threads::Threads)
