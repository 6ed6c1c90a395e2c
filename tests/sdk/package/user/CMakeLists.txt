# Links all of one component into a shared object, as a Python module would, and calls it.
cmake_minimum_required(VERSION 3.25)
project(User LANGUAGES CXX)

find_package(Kiln 1 REQUIRED COMPONENTS ${COMPONENT} OPTIONAL_COMPONENTS unknown)
if(Kiln_unknown_FOUND OR NOT Kiln_${COMPONENT}_FOUND)
  message(FATAL_ERROR "Kiln_NAME_FOUND is wrong")
endif()

add_library(module SHARED ${COMPONENT}.cpp)
target_link_libraries(module PRIVATE $<LINK_LIBRARY:WHOLE_ARCHIVE,Kiln::${COMPONENT}>)
target_link_options(module PRIVATE LINKER:-z,defs)

add_executable(user main.cpp)
target_link_libraries(user PRIVATE module)
