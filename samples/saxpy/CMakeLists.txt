add_executable(kiln-saxpy main.cpp)
target_link_libraries(kiln-saxpy PRIVATE Kiln::kiln)
kiln_embed(kiln-saxpy NAMESPACE saxpy FILES saxpy.cl)
