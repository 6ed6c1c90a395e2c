add_executable(startup-probe probe.cpp)
target_link_libraries(startup-probe PRIVATE Kiln::kiln kiln-bench-raw)

target_sources(kiln-bench PRIVATE cache_size.cpp startup.cpp support.cpp)
if(TARGET kiln-cuda)
  target_sources(kiln-bench PRIVATE cuda_builds.cpp)
endif()
add_dependencies(kiln-bench startup-probe kiln-mock)

add_test(NAME bench-startup COMMAND kiln-bench startup --quick)
