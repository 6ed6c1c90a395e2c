# spirv-compiler.so, which the plugin opens on a cache miss. Debian 12's libshaderc.so cannot be
# opened in its place: it lacks the parts of glslang that it calls, which exist only as archives.
set(archives "")
foreach(name shaderc_combined spirv-cross-core SPIRV-Tools)
  find_library(KILN_ARCHIVE_${name} lib${name}.a)
  if(NOT KILN_ARCHIVE_${name})
    kiln_left_out(
      "lib${name}.a (libshaderc-dev, glslang-dev, spirv-tools, libspirv-cross-c-shared-dev)"
      "the spirv backend compiles nothing and runs only bundles")
    return()
  endif()
  list(APPEND archives ${KILN_ARCHIVE_${name}})
endforeach()
# Which of these there are depends on glslang's version, and on what shaderc's archive holds.
foreach(name SPIRV glslang MachineIndependent GenericCodeGen OGLCompiler OSDependent SPIRV-Tools-opt)
  find_library(KILN_ARCHIVE_${name} lib${name}.a)
  if(KILN_ARCHIVE_${name})
    list(APPEND archives ${KILN_ARCHIVE_${name}})
  endif()
endforeach()

add_library(kiln-spirv-compiler MODULE
  glsl.cpp module_compiler.cpp reflect.cpp rewrite.cpp split.cpp validate.cpp watch_loops.cpp)
target_link_libraries(kiln-spirv-compiler PRIVATE
  kiln-spirv-formats Threads::Threads "$<LINK_GROUP:RESCAN,${archives}>")
target_link_options(kiln-spirv-compiler PRIVATE LINKER:--exclude-libs,ALL LINKER:--gc-sections)
set_target_properties(kiln-spirv-compiler PROPERTIES PREFIX "" OUTPUT_NAME spirv-compiler
                      LIBRARY_OUTPUT_DIRECTORY ${KILN_PLUGIN_OUTPUT_DIRECTORY})
add_dependencies(kiln-spirv kiln-spirv-compiler)
install(TARGETS kiln-spirv-compiler DESTINATION ${CMAKE_INSTALL_LIBDIR}/kiln)
