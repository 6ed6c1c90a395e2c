if(NOT TARGET kiln-cuda)
  message(STATUS "Kiln: the CUDA tests are skipped, as the cuda plugin is left out")
  return()
endif()

set(plugin ${PROJECT_SOURCE_DIR}/plugins/cuda)
kiln_add_test(cuda compile_test.cpp device_test.cpp reflection_test.cpp
              ${plugin}/ptx.cpp ${plugin}/reflection.cpp ${plugin}/source_text.cpp
              LIBRARIES Kiln::sdk)
target_include_directories(test-cuda PRIVATE ${plugin})
target_include_directories(test-cuda SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
add_dependencies(test-cuda kiln-cuda)
