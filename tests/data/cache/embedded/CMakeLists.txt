cmake_minimum_required(VERSION 3.25)
project(Embedded LANGUAGES CXX)
find_package(Kiln REQUIRED)

add_executable(app main.cpp)
target_link_libraries(app PRIVATE Kiln::kiln)
kiln_add_bundle(app NAMESPACE app::kernels TARGETS ${KERNEL_TARGETS}
                PROGRAM fill FILES kernels/fill.cl DEFINES T=int
                PROGRAM fill FILES kernels/fill.cl DEFINES T=float)
