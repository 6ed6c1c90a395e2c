# kiln_clc_embed(<name> <file>) puts a file of any size into kiln-clc. The header
# "embedded/<name>.hpp" declares `std::string_view kiln::clc::embedded::<name>()`; a NUL follows it.
function(kiln_clc_embed name file)
  set(root ${PROJECT_BINARY_DIR}/sdk/clc/generated)
  file(CONFIGURE OUTPUT ${root}/embedded/${name}.hpp @ONLY CONTENT [[
#pragma once
#include <string_view>
extern "C" const char kiln_@name@_begin[], kiln_@name@_end[];
namespace kiln::clc::embedded {
inline std::string_view @name@() { return {kiln_@name@_begin, kiln_@name@_end}; }
}
]])
  set(source ${root}/${name}/embedded.cpp)
  file(CONFIGURE OUTPUT ${source} @ONLY CONTENT [[
asm(R"(
  .pushsection .rodata
  .globl kiln_@name@_begin, kiln_@name@_end
  .balign 16
kiln_@name@_begin:
  .incbin "@file@"
kiln_@name@_end:
  .byte 0
  .popsection
)");
]])
  set_source_files_properties(${source} PROPERTIES OBJECT_DEPENDS ${file} SKIP_UNITY_BUILD_INCLUSION ON)
  target_sources(kiln-clc PRIVATE ${source})
  target_include_directories(kiln-clc PRIVATE ${root})
endfunction()

# kiln_clc_library(<name> <file.cl> [<clang flag>...]) compiles a library of built-ins to bitcode,
# and embeds that under <name>.
function(kiln_clc_library name source)
  cmake_path(ABSOLUTE_PATH source)
  set(bitcode ${CMAKE_CURRENT_BINARY_DIR}/${name}.bc)
  add_custom_command(OUTPUT ${bitcode}
    COMMAND ${KILN_CLANG} --target=nvptx64-nvidia-nvcl -cl-std=CL1.2 -nogpulib -O1 -ffp-contract=off
            -cl-no-stdinc -include opencl-c.h -fno-strict-aliasing -Wall $<$<BOOL:${KILN_WERROR}>:-Werror>
            -I ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../lib ${ARGN}
            -MD -MF ${bitcode}.d -emit-llvm -c ${source} -o ${bitcode}
    DEPENDS ${source} DEPFILE ${bitcode}.d COMMENT "Compiling the ${name} built-ins"
    VERBATIM COMMAND_EXPAND_LISTS)
  kiln_clc_embed(${name} ${bitcode})
endfunction()
