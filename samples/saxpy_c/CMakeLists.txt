add_executable(kiln-saxpy-c saxpy.c)
target_link_libraries(kiln-saxpy-c PRIVATE Kiln::kiln)
target_compile_options(kiln-saxpy-c PRIVATE -pedantic-errors)
set_target_properties(kiln-saxpy-c PROPERTIES C_EXTENSIONS OFF)
