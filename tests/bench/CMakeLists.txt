if(NOT TARGET kiln-support)
  return()
endif()

# Each folder adds its sources and libraries to this one program.
add_executable(kiln-bench bench.cpp main.cpp)
kiln_compile_in_batches(kiln-bench 8)
target_include_directories(kiln-bench PRIVATE .)
target_link_libraries(kiln-bench PRIVATE kiln-support ${CMAKE_DL_LIBS})

foreach(folder raw launch startup compiler python)
  add_subdirectory(${folder})
endforeach()
if(KILN_SAMPLES)
  foreach(folder lbm blas sparse algorithms)
    add_subdirectory(${folder})
  endforeach()
endif()

# It replaces operator delete, which GCC would inline into its neighbours and then report.
set_source_files_properties(launch/heap_count.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
