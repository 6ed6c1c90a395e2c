find_package(CLI11 2 QUIET)
find_package(PNG 1.6 QUIET)
if(NOT (CLI11_FOUND AND PNG_FOUND))
  kiln_left_out("CLI11 or libpng" "the kiln command and the samples' commands are not built")
  return()
endif()

add_library(kiln-support STATIC src/command_files.cpp src/command_line.cpp src/crash.cpp
            src/file_formats.cpp src/files.cpp src/image.cpp src/json.cpp src/memory.cpp src/npy.cpp
            src/npy_header.cpp src/png_reader.cpp src/png_writer.cpp src/progress.cpp src/scalars.cpp
            src/text.cpp $<TARGET_OBJECTS:kiln-files>)
kiln_component(support kiln-support)
target_link_libraries(kiln-support PUBLIC fmt::fmt PRIVATE PNG::PNG)
# These are compiled in, so the installed library does not need them.
foreach(inner kiln-files CLI11::CLI11 nlohmann_json::nlohmann_json)
  target_link_libraries(kiln-support PRIVATE $<BUILD_INTERFACE:${inner}>)
endforeach()
kiln_install_notice(libcli11-dev)
# Parsing runs once, and optimising CLI11 triples its build time.
set_source_files_properties(src/command_line.cpp PROPERTIES COMPILE_OPTIONS -O0)
