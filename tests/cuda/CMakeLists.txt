if(NOT TARGET kiln-cuda)
  message(STATUS "Kiln: the CUDA tests are skipped, as the cuda plugin is left out")
  return()
endif()

set(plugin ${PROJECT_SOURCE_DIR}/plugins/cuda)
kiln_add_test(cuda compile_test.cpp reflection_test.cpp texels_test.cpp
              ${plugin}/cpp_types.cpp ${plugin}/ptx.cpp ${plugin}/reflection.cpp
              ${plugin}/source_text.cpp ${plugin}/structs.cpp ${plugin}/variables.cpp
              LIBRARIES Kiln::sdk)
target_include_directories(test-cuda PRIVATE ${plugin})
kiln_embed(test-cuda NAMESPACE kiln::test FILES ${PROJECT_SOURCE_DIR}/sdk/clc/lib/ptx/texels.h)
add_dependencies(test-cuda kiln-cuda)
if(TARGET kiln-cli)
  target_sources(test-cuda PRIVATE toolkit_test.cpp)
  add_dependencies(test-cuda kiln-cli)
endif()

# Apart, so that a machine with no GPU shows it as skipped.
kiln_add_test(cuda_device device_test.cpp LIBRARIES Kiln::sdk)
target_include_directories(test-cuda_device SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
add_dependencies(test-cuda_device kiln-cuda)

# The plugin's calls, on a stand-in for the driver. Linking it makes it the `libcuda.so.1` that the
# plugin finds; it lies apart, where no other program looks.
find_library(KILN_NVJITLINK nvJitLink PATHS ${CUDAToolkit_LIBRARY_DIR} NO_DEFAULT_PATH)
if(KILN_NVJITLINK AND TARGET kiln-clc)
  add_library(kiln-fake-cuda SHARED fake_driver/memory.cpp fake_driver/programs.cpp
              fake_driver/streams.cpp)
  set_target_properties(kiln-fake-cuda PROPERTIES OUTPUT_NAME cuda SOVERSION 1
                        CXX_VISIBILITY_PRESET default
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/fake-cuda)
  target_include_directories(kiln-fake-cuda SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
  target_link_libraries(kiln-fake-cuda PRIVATE ${KILN_NVJITLINK})
  kiln_add_test(cuda_calls calls_test.cpp LIBRARIES Kiln::sdk kiln-fake-cuda)
  target_link_options(test-cuda_calls PRIVATE LINKER:--disable-new-dtags) # Before LD_LIBRARY_PATH.
  add_dependencies(test-cuda_calls kiln-cuda kiln-clc)
endif()
